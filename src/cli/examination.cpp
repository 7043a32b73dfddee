#include "examination.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device_options.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/occupancy/study.hpp"
#include "gpucheck/telemetry/recorder.hpp"
#include "gpucheck/workloads/catalogue.hpp"
#include "quantities.hpp"

namespace gpucheck::cli {
namespace {

using Targets = std::vector<devices::Target>;

// The host, and the devices whose trial passed.
Targets sound_targets(const Report& report) {
  Targets targets;
  for (const Result& trial : report.results) {
    const Device& device = device_of(report, trial.device);
    if (trial.status == Outcome::pass && (trial.requested || device.type == DeviceType::cpu))
      targets.push_back({device, trial.requested});
  }
  targets.push_back({device_of(report, kHostId), false});
  return targets;
}

// For the longer measurements: one device of each model that was asked for, or else of the CPU.
Targets representatives(const Targets& targets) {
  const bool has_requested = std::any_of(targets.begin(), targets.end(),
                                         [](const auto& target) { return target.requested; });
  Targets chosen;
  for (devices::Target target : targets) {
    const Device& device = target.device;
    const auto is_twin = [&](const devices::Target& other) {
      return other.device.type == device.type &&
             (other.device.name == device.name || other.device.id == device.same_as);
    };
    if (device.type != DeviceType::host &&
        (target.requested != has_requested || std::any_of(chosen.begin(), chosen.end(), is_twin)))
      continue;
    target.requested = device.type != DeviceType::host;
    chosen.push_back(target);
  }
  return chosen;
}

// Doctor is content with one device that works; a report answers for every one asked for.
void count_failed_trials(Report& report) {
  for (const Result& trial : report.results) {
    if (!trial.requested || trial.status == Outcome::skipped) continue;
    escalate(report,
             trial.status == Outcome::wrong_result ? Status::wrong_result : Status::driver_failure);
    for (const Chain& chain : report.chains) {
      for (Finding& finding : report.findings) {
        if (chain.device == trial.device && finding.device == trial.device &&
            finding.code == chain.finding)
          finding.severity = Severity::error;
      }
    }
  }
}

// And, under `all`, for the drivers that failed before they could show a device.
void count_failed_drivers(const std::vector<Finding>& faults, Report& report) {
  for (Finding fault : faults) {
    escalate(report, Status::driver_failure);
    bool is_known = false;
    for (Finding& finding : report.findings) {
      if (finding.code != fault.code || finding.device) continue;
      finding.severity = Severity::error;
      is_known = true;
    }
    fault.severity = Severity::error;
    if (!is_known) report.findings.push_back(std::move(fault));
  }
}

class Tour {
 public:
  explicit Tour(const Context& context) : context_(context), report_(context.report) {}

  void run(const Targets& all) {
    workloads::Sensors sensors(context_.supervisor, context_.options.sysroot);
    const telemetry::Recorder recorder(context_.supervisor, context_.options.sysroot,
                                       report_.devices, report_.traces);
    sensors.read_idle();
    const workloads::Settings settings{.effort = workloads::kQuick};
    const auto conduct = [&](workloads::Conduct way, const Targets& targets) {
      way({settings, targets, context_.supervisor, report_, &sensors});
    };
    conduct(workloads::find_workload(kAsian)->bench, all);

    Targets few = representatives(all);
    const auto is_worthwhile = [&](std::string_view part) {
      std::erase_if(few, [&](const devices::Target& target) { return has_failed(target.device); });
      return few.size() > 1 && has_time_for(part);
    };
    for (const workloads::Workload& workload : workloads::catalogue()) {
      if (workload.name != kAsian && workload.bench != nullptr && is_worthwhile(workload.name))
        conduct(workload.bench, few);
    }
    if (is_worthwhile("sweep")) conduct(workloads::find_workload("arrays")->sweep, few);
    std::erase_if(few, [&](const devices::Target& target) {
      return !is_gpu(target) || has_failed(target.device);
    });
    if (!few.empty() && has_time_for("occupancy")) study_occupancy(few[0].device);
    if (!left_out_.empty()) {
      report_.findings.push_back(
          {.code = "report_incomplete",
           .severity = Severity::note,
           .cause = fmt::format("To stay within a minute, the report leaves out: {}.",
                                fmt::join(left_out_, ", "))});
    }
  }

 private:
  [[nodiscard]] bool has_failed(const Device& device) const {
    return std::any_of(report_.results.begin(), report_.results.end(), [&](const Result& result) {
      return result.device == device.id &&
             (result.status == Outcome::wrong_result || result.status == Outcome::driver_failure);
    });
  }

  bool has_time_for(std::string_view part) {
    // The last two take the longest: occupancy 25 s, where no kernel can be cached.
    const Seconds latest_start(part == "occupancy" ? 32 : part == "sweep" ? 42 : 48);
    if (Clock::now() - start_ < latest_start) return true;
    left_out_.push_back(part);
    return false;
  }

  void study_occupancy(const Device& device) {
    Report own{.devices = report_.devices};
    occupancy::study(context_.supervisor, context_.options.sysroot, device, own);
    report_.kernels = std::move(own.kernels);
    report_.parallelism = std::move(own.parallelism);
    escalate(report_, own.status);
    for (Finding& finding : own.findings) {
      if (finding.code != "gpu_shared")
        add_once(report_, std::move(finding));  // with gpucheck's last worker
    }
  }

  const Context& context_;
  Report& report_;
  Clock::time_point start_ = Clock::now();
  std::vector<std::string_view> left_out_;
};

void diagnose(const Context& context, const devices::Survey& survey, const devices::Wish& wish) {
  Report& report = context.report;
  report.findings = survey.faults;  // in case time runs out before there is more to say
  doctor::Evidence evidence =
      doctor::gather(context.supervisor, context.options.sysroot, survey, wish);
  const auto conclude = [&] {
    doctor::Diagnosis diagnosis = doctor::diagnose(evidence, wish);
    report.status = diagnosis.status;
    report.chains = std::move(diagnosis.chains);
    report.findings = std::move(diagnosis.findings);
  };
  try {
    doctor::run_trials(context.supervisor, wish, evidence, report);
  } catch (const worker::Stopped&) {
    conclude();  // with what is known so far
    throw;
  }
  conclude();
}

}  // namespace

void examine(const Context& context, const devices::Wish& wish) {
  diagnose(context, survey_devices(context, false), wish);
}

void examine_and_measure(const Context& context, const devices::Wish& wish) {
  Tour tour(context);
  const devices::Survey survey = survey_devices(context, false);
  diagnose(context, survey, wish);
  const Targets targets = sound_targets(context.report);
  // A failed trial is all that will be known of its device.
  std::erase_if(context.report.results,
                [](const Result& trial) { return trial.status == Outcome::pass; });
  count_failed_trials(context.report);
  if (wish.needs_every_driver()) count_failed_drivers(survey.faults, context.report);
  tour.run(targets);
}

}  // namespace gpucheck::cli
