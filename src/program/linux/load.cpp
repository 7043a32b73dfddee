// Detects a program that uses the GPU but leaves it mostly idle.

#include <fmt/format.h>

#include "gpucheck/model/units.hpp"
#include "rules.hpp"

namespace gpucheck::program {

std::optional<Finding> starvation(const ProgramRun& run) {
  // A shorter or more intermittent run is mostly start-up and compilation, and says nothing about
  // the main loop.
  constexpr double kMinSeconds = 4;
  constexpr double kMinSteadiness = 0.7;
  constexpr double kStarvedPercent = 50;
  constexpr double kManyLaunchesPerSecond = 20'000;
  const CommandUse& use = run.use;
  const double seconds = run.time_launching.count();
  if (use.gpus.size() != 1 || use.gpus[0].was_shared || !use.gpus[0].mean_load_percent ||
      !use.kernel_launches || seconds < kMinSeconds)
    return std::nullopt;
  const GpuUse& gpu = use.gpus[0];
  // Attribute all of the GPU's load to the time in which kernels were launched.
  const double percent = *gpu.mean_load_percent * use.wall_seconds / seconds;
  if (percent >= kStarvedPercent || seconds < kMinSteadiness * gpu.active_seconds.value_or(0))
    return std::nullopt;

  const double rate = static_cast<double>(*use.kernel_launches) / seconds;
  const double cores = use.cpu_seconds / use.wall_seconds;
  Finding finding = suspected_finding(
      Code::gpu_starved, "The GPU is mostly idle, waiting for work.",
      {fmt::format(
           "the GPU was {:.0f}% busy during {} of kernel launches, at {:.0f} launches per second",
           percent, duration_text(seconds), rate),
       fmt::format("the command kept {:.1f} CPU cores busy", cores)},
      cores >= 0.8 ? "The CPU seems to be the bottleneck. Prepare the input in more processes, or "
                     "ahead of time."
                   : "The program seems to wait for input. Read the input in more processes, ahead "
                     "of time, or from a faster disk.");
  finding.severity = Severity::warning;
  if (rate >= kManyLaunchesPerSecond) {
    finding.code = Code::launches_too_small;
    finding.cause = "The program's kernels are too small to keep the GPU busy.";
    finding.fix = "Use larger batches, fuse kernels, or replay them as a CUDA graph.";
  }
  return finding;
}

}  // namespace gpucheck::program
