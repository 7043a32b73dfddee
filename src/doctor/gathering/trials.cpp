#include "../families.hpp"
#include "gpucheck/devices/accommodations.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::doctor {
namespace {

// Small enough for the reference to replay every block, large enough for the exact check.
workloads::Settings trial_settings() {
  return {.asian = {.sigmas = {0.2, 0.4}, .paths = 150'000}, .iterations = 2};
}

void run_kernel(worker::Supervisor& supervisor, const workloads::Settings& settings,
                const std::vector<devices::Target>& targets, Report& report) {
  workloads::find_workload(kAsian)->bench({settings, targets, supervisor, report});
}

bool passes(worker::Supervisor& supervisor, const devices::Target& target, const char* options) {
  workloads::Settings settings = trial_settings();
  settings.compiler_options = options;
  Report scratch{.devices = {target.device}};
  run_kernel(supervisor, settings, {target}, scratch);
  return scratch.results.at(0).status == Outcome::pass;
}

std::vector<os::EnvironmentChanges> changes_worth_trying(const os::Environment& environment) {
  std::vector<os::EnvironmentChanges> changes;
  for (const char* name :
       {"HSA_OVERRIDE_GFX_VERSION", "OPENCL_LAYERS", "LD_PRELOAD", "LD_LIBRARY_PATH"}) {
    if (environment.contains(name)) changes.push_back({{name, std::nullopt}});
  }
  const std::string path = os::value_of(environment, "PATH");
  if (!path.empty() && (':' + path + ':').find(":/usr/bin:") == std::string::npos) {
    changes.push_back({{"PATH", path + ':' + devices::kStandardPath}});
  }
  return changes;
}

void record_trials(Report& report, Evidence& evidence) {
  for (Result& result : report.results) {
    // So small a job says nothing about speed.
    result.throughput.reset();
    result.speedup.reset();
    if (result.status == Outcome::skipped) continue;
    Trial& trial = evidence.trials[result.device];
    trial.result = result;
    if (result.status == Outcome::pass) continue;
    for (const Finding& finding : report.findings) {
      if (finding.device == result.device) trial.failure = finding;
    }
    if (trial.failure) continue;
    trial.failure = {
        .code = "driver_hung",
        .certainty = Certainty::suspected,
        .cause = device_of(report, result.device).name + ' ' + result.reason.value_or("") + '.',
        .device = result.device};
  }
}

void experiment_on(worker::Supervisor& supervisor, const Evidence& evidence, Device device,
                   Trial& trial) {
  // Through its own driver, because a change could give the same id to another device.
  const Driver* driver = driver_of(device, evidence);
  if (driver == nullptr || trial.failure->code == "driver_hung") return;
  for (const Device& own : driver->alone->inventory.devices) {
    if (is_among(device, {&own, 1})) device.detour = {driver->library, *parse_device_id(own.id)};
  }
  // A pass with nothing changed would make any change look like a cure.
  if (passes(supervisor, {device, false}, "")) return;
  for (const os::EnvironmentChanges& changes : changes_worth_trying(evidence.setting.environment)) {
    if (!passes(supervisor, {device, false, changes}, "")) continue;
    trial.passes_with = changes;
    return;
  }
  trial.passes_unoptimised = trial.result.status == Outcome::wrong_result &&
                             passes(supervisor, {device, false}, "-cl-opt-disable");
}

}  // namespace

void run_trials(worker::Supervisor& supervisor, const devices::Wish& wish, Evidence& evidence,
                Report& report) {
  std::vector<devices::Target> targets;
  for (const Device& device : evidence.devices) {
    targets.push_back({device, !devices::select({&device, 1}, wish, {}).targets.empty()});
  }
  if (targets.empty()) return;

  try {
    run_kernel(supervisor, trial_settings(), targets, report);
  } catch (const worker::Stopped&) {
    record_trials(report, evidence);
    throw;
  }
  record_trials(report, evidence);
  for (auto& [id, trial] : evidence.trials) {
    if (trial.failure) experiment_on(supervisor, evidence, device_of(report, id), trial);
  }
}

}  // namespace gpucheck::doctor
