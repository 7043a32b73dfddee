#include "gpucheck/occupancy/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/devices/registry.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/occupancy/calculator.hpp"
#include "gpucheck/worker/worker.hpp"
#include "gpucheck/workloads/catalogue.hpp"
#include "protocol.hpp"

namespace gpucheck::occupancy {
namespace {

class Inspector {
 public:
  Inspector(worker::Supervisor& supervisor, const Device& device)
      : worker_(supervisor, kInspectionService, environment_for(device)) {
    worker_.send(devices::id_in_worker(device));
  }

  Json ask(const char* question, const Json& details) {
    worker_.send({{question, details}});
    return worker_.receive(Seconds(60)).body;
  }

 private:
  static os::EnvironmentChanges environment_for(const Device& device) {
    auto changes = devices::environment_for(device);
    // A cached build has no log, and so no register count.
    changes["CUDA_CACHE_DISABLE"] = std::string("1");
    return changes;
  }

  worker::Worker worker_;
};

KernelOccupancy predict(const Built& built, const BuiltKernel& kernel, unsigned group_size) {
  const CompilerReport& report = kernel.report;
  KernelOccupancy row{kernel.name,      built.architecture,   group_size,
                      report.registers, report.spilled_bytes, report.local_memory_bytes};
  const auto architecture = find_architecture(built.architecture.value_or(""));
  if (architecture && report.registers) {
    row.occupancy = calculate(*architecture,
                              {group_size, *report.registers, report.local_memory_bytes.value_or(0),
                               report.scalar_registers.value_or(0), report.warp_size.value_or(0)});
  }
  return row;
}

void note_if_unknown(const Device& device, Report& report) {
  if (report.kernels.empty() || report.kernels[0].occupancy) return;
  const bool is_known = find_architecture(report.kernels[0].architecture.value_or("")).has_value();
  report.findings.push_back(
      {.code = "occupancy_unknown",
       .severity = Severity::note,
       .cause =
           is_known
               ? fmt::format("The compiler of {} does not tell its register counts.", device.name)
               : fmt::format("The architecture of {} is unknown to gpucheck.", device.name),
       .device = device.id});
}

void record_failure(const worker::Failure& failure, const Device& device, Report& report) {
  escalate(report, Status::driver_failure);
  report.findings.push_back(worker::finding_for(failure, label_of(device)));
  report.findings.back().device = device.id;
}

void predict_bundled_kernel(worker::Supervisor& supervisor, const Device& device, Report& report) {
  Inspector inspector(supervisor, device);
  for (unsigned size = 32; size <= kLargestGroup; size *= 2) {
    supervisor.begin(fmt::format("Building for groups of {}", size));
    const Built built = inspector.ask("build", BuildRequest{.bundled_group_size = size});
    if (built.kernels.empty()) break;
    report.kernels.push_back(predict(built, built.kernels[0], size));
  }
}

// One verified run of the bundled kernel. False if it did not pass.
bool measure_row(worker::Supervisor& supervisor, workloads::Sensors& sensors, const Device& device,
                 KernelOccupancy& row, Report& report) {
  const workloads::Settings settings{.effort = {Seconds(0.02), Seconds(0.1)},
                                     .group_size = row.group_size};
  const devices::Target target{device};
  Report run{.devices = report.devices};
  workloads::find_workload(kAsian)->bench({settings, {&target, 1}, supervisor, run, &sensors});
  const Result& result = report.results.emplace_back(run.results.at(0));
  escalate(report, run.status);
  for (const Finding& finding : run.findings) add_once(report, finding);
  if (result.throughput) row.steps_per_second = result.throughput->value;
  if (result.loaded) row.achieved_percent = result.loaded->occupancy_percent.value;
  return result.status == Outcome::pass;
}

void measure_parallelism(worker::Supervisor& supervisor, const Device& device, Report& report) {
  supervisor.begin("Timing chains of multiply-adds");
  Inspector inspector(supervisor, device);
  const auto architecture =
      find_architecture(report.kernels.empty() ? "" : report.kernels[0].architecture.value_or(""));
  const unsigned full = architecture ? architecture->max_warps * architecture->warp_size : 2048;
  for (const unsigned items : {128U, 256U, 512U, full}) {
    for (const unsigned chains : {1U, 2U, 4U, 8U}) {
      const Json rate = inspector.ask("chains", ChainRequest{items, chains});
      if (rate.is_null()) {
        escalate(report, Status::wrong_result);
        report.findings.push_back(
            wrong_result_finding(label_of(device), "a chain of multiply-adds gave another total"));
        report.findings.back().device = device.id;
        return;
      }
      report.parallelism.push_back(
          {items, chains, architecture ? std::optional(100.0 * items / full) : std::nullopt, rate});
    }
  }
}

}  // namespace

void inspect(worker::Supervisor& supervisor, const Device& device, const UserKernel& kernel,
             Report& report) {
  supervisor.begin("Building " + kernel.file);
  Built built;
  try {
    built = Inspector(supervisor, device).ask("build", BuildRequest{kernel.source, kernel.options});
  } catch (const worker::Failed& failed) {
    const worker::Failure& failure = failed.failure();
    if (failure.cause != worker::Failure::Cause::error || !contains(failure.detail, "BUILD_"))
      return record_failure(failure, device, report);
    escalate(report, Status::usage_error);
    return report.findings.push_back(
        {.code = "usage_error",
         .cause = fmt::format("{} does not build on {}:", kernel.file, device.name),
         .evidence = failure.output});
  }
  std::vector<std::string> names;
  for (const BuiltKernel& one : built.kernels) {
    names.push_back(one.name);
    const unsigned size = one.required_group_size > 0
                              ? one.required_group_size
                              : kernel.group_size.value_or(Footprint().group_size);
    if (kernel.name.value_or(one.name) == one.name)
      report.kernels.push_back(predict(built, one, size));
  }
  if (names.empty()) throw UsageError(kernel.file + " holds no kernel");
  if (report.kernels.empty()) {
    throw UsageError(fmt::format("--kernel '{}': {} has only {}", printable(*kernel.name),
                                 kernel.file, fmt::join(names, ", ")));
  }
  note_if_unknown(device, report);
}

void study(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
           const Device& device, Report& report) {
  workloads::Sensors sensors(supervisor, sysroot, true);
  sensors.read_idle();
  // A card in exclusive mode takes one process at a time, so each worker goes before the next
  // comes.
  try {
    predict_bundled_kernel(supervisor, device, report);
    for (KernelOccupancy& row : report.kernels) {
      const bool can_launch = !row.occupancy || row.occupancy->groups > 0;
      if (can_launch && !measure_row(supervisor, sensors, device, row, report)) return;
    }
    note_if_unknown(device, report);
    measure_parallelism(supervisor, device, report);
  } catch (const worker::Failed& failed) {
    record_failure(failed.failure(), device, report);
  }
}

}  // namespace gpucheck::occupancy
