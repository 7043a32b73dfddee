#include "inspector.hpp"

#include <fmt/format.h>

#include "gpucheck/occupancy/calculator.hpp"

namespace gpucheck::occupancy {

KernelOccupancy predict(const Built& built, const BuiltKernel& kernel, unsigned group_size,
                        std::optional<unsigned> dynamic_local_bytes) {
  const CompilerReport& report = kernel.report;
  KernelOccupancy row{kernel.name,      built.architecture,   group_size,
                      report.registers, report.spilled_bytes, report.local_memory_bytes};
  row.stack_bytes = report.stack_bytes;
  row.max_group_size = kernel.max_group_size;
  row.dynamic_local_memory_bytes = dynamic_local_bytes;
  if (dynamic_local_bytes)
    row.local_memory_bytes = report.local_memory_bytes.value_or(0) + *dynamic_local_bytes;
  const auto architecture = find_limits(built.architecture.value_or(""));
  if (!architecture || !report.registers) return row;
  row.occupancy =
      calculate(*architecture, {group_size, *report.registers, row.local_memory_bytes.value_or(0),
                                report.scalar_registers.value_or(0), report.warp_size.value_or(0)});
  const unsigned max_size = kernel.max_group_size.value_or(kMaxGroupSize);
  if (row.occupancy->groups > 0 && group_size > max_size)
    row.occupancy = {0, 0, architecture->max_warps, "launch_bounds"};
  for (auto* steps : {&row.occupancy->improvements, &row.occupancy->furthest}) {
    std::erase_if(*steps, [&](const Improvement& step) {
      return step.change == "group_size" && step.value > max_size && !step.needs_others;
    });
  }
  return row;
}

void note_if_unknown(const Device& device, const OccupancyPayload& payload, Report& report) {
  if (payload.kernels.empty() || payload.kernels[0].occupancy) return;
  const bool is_known = find_limits(payload.kernels[0].architecture.value_or("")).has_value();
  report.findings.push_back(
      {.code = Code::occupancy_unknown,
       .severity = Severity::note,
       .cause =
           is_known
               ? fmt::format("The compiler of {} does not report register counts.", device.name)
               : fmt::format("The architecture of {} is unknown to gpucheck.", device.name),
       .fix = is_known ? "Get them from the vendor's profiler, and pass them to the calculator "
                         "with --arch and --registers."
                       : "Use the vendor's profiler. For an NVIDIA or AMD card, the calculator "
                         "needs no device: see --arch in `gpucheck occupancy --help`.",
       .device = device.id});
}

void record_failure(const worker::Failure& failure, const Device& device, Report& report) {
  fail(report, Status::driver_failure, worker::finding_for(failure, label_of(device)));
  report.findings.back().device = device.id;
}

void note_impossible_launches(const OccupancyPayload& payload, Report& report) {
  for (const KernelOccupancy& kernel : payload.kernels) {
    if (!kernel.occupancy || kernel.occupancy->groups > 0) continue;
    const std::string& limit = kernel.occupancy->limited_by;
    const std::string reason =
        limit == "launch_bounds"
            ? fmt::format("its launch bounds allow {} threads", *kernel.max_group_size)
        : limit != "local_memory"
            ? "too many registers"
            : fmt::format("too much {}", apis::info_of(kernel.api).terms.local_memory);
    fail(report, Status::below_expectation,
         {.code = Code::launch_impossible,
          .cause = fmt::format("{} cannot be launched on {}: {}.", kernel.name.value_or("It"),
                               *kernel.architecture, reason)});
  }
}

}  // namespace gpucheck::occupancy
