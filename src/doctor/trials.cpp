#include "gather.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/hardware/toolkits.hpp"
#include "gpucheck/workloads/primary.hpp"
#include "vendors.hpp"

namespace gpucheck::doctor {
namespace {

bool passes(worker::Supervisor& supervisor, const devices::Target& target, const char* options) {
  runner::Settings settings = workloads::smoke_test_settings();
  settings.compiler_options = options;
  Report scratch{.devices = {target.device}};
  workloads::primary().bench({settings, {&target, 1}, supervisor, scratch});
  return scratch.results.at(0).status == Outcome::pass;
}

void record_trials(Report& report, Evidence& evidence) {
  for (Result& result : report.results) {
    // So small a job says nothing about speed.
    result.throughput.reset();
    result.speedup.reset();
    if (result.status == Outcome::skipped) continue;
    SmokeTest& trial = evidence.trials[result.device];
    trial.result = result;
    if (result.status == Outcome::pass) continue;
    for (const Finding& finding : report.findings) {
      if (finding.device == result.device) trial.failure = finding;
    }
    if (trial.failure) continue;
    trial.failure = {
        .code = Code::driver_hung,
        .certainty = Certainty::suspected,
        .cause = device_of(report, result.device).name + ' ' + result.reason.value_or("") + '.',
        .device = result.device};
  }
}

void experiment_on(worker::Supervisor& supervisor, const Evidence& evidence, Device device,
                   SmokeTest& trial) {
  if (trial.failure->code == Code::driver_hung) return;
  const Api api = device.id.api;
  if (api == Api::opencl) {
    // Through its own driver, because a change could give the same id to another device.
    const Driver* driver = driver_of(device, evidence);
    if (driver == nullptr) return;
    for (const Device& own : driver->alone->inventory.devices) {
      if (is_among(device, {&own, 1})) device.isolated_driver = {driver->library, own.id};
    }
  }
  // A pass with nothing changed would make any change look like a fix.
  if (passes(supervisor, {device, false}, "")) return;
  for (const os::EnvironmentChanges& changes : trial_experiments(evidence.host.environment, api)) {
    if (!passes(supervisor, {device, false, changes}, "")) continue;
    trial.passes_with = changes;
    return;
  }
  trial.passes_unoptimised = api == Api::opencl && trial.result.status == Outcome::wrong_result &&
                             passes(supervisor, {device, false}, "-cl-opt-disable");
}

}  // namespace

void run_trials(worker::Supervisor& supervisor, const devices::DeviceFilter& filter,
                Evidence& evidence, Report& report) {
  std::vector<devices::Target> targets;
  for (const Device& device : evidence.devices) {
    const bool is_wanted = !devices::select({&device, 1}, filter, {}).targets.empty();
    if (device.id.api == Api::opencl ||
        (is_wanted && hardware::runs_bundled_ptx(device.architecture.value_or(""))))
      targets.push_back({device, is_wanted});
  }
  if (targets.empty()) return;

  try {
    workloads::primary().bench({workloads::smoke_test_settings(), targets, supervisor, report});
  } catch (const worker::Stopped&) {
    record_trials(report, evidence);
    throw;
  }
  explain_trials(supervisor, report, evidence);
}

void explain_trials(worker::Supervisor& supervisor, Report& report, Evidence& evidence) {
  record_trials(report, evidence);
  for (auto& [id, trial] : evidence.trials) {
    if (trial.failure) experiment_on(supervisor, evidence, device_of(report, id), trial);
  }
}

}  // namespace gpucheck::doctor
