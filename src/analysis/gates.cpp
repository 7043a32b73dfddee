#include "gpucheck/analysis/gates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "entries.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::analysis {
namespace {

void miss(Report& report, Finding finding) {
  escalate(report, Status::below_expectation);
  add_once(report, std::move(finding));
}

void gate_gpus(unsigned expected, Report& report) {
  const std::size_t found = count_gpus(report);
  if (found == expected) return;
  miss(report, {.code = "gpu_count",
                .cause = fmt::format("Found {}, and expected {}.", counted(found, "GPU"), expected),
                .fix = found < expected ? std::optional("$ gpucheck doctor") : std::nullopt});
}

void gate_speedup(double least, Report& report) {
  const auto is_gpu = [&](const Result& result) {
    return device_of(report, result.device).type == DeviceType::gpu;
  };
  // Where a GPU was wanted and is missing, no CPU stands in.
  const bool wants_gpu = std::any_of(report.results.begin(), report.results.end(), is_gpu) ||
                         has_finding(report, "no_gpu");
  const std::string workload = leading_workload(report);
  bool has_judged = false;
  for (const Result& result : report.results) {
    if (!result.requested || !result.speedup || result.device == kHostId ||
        wants_gpu != is_gpu(result) || result.workload != workload)
      continue;
    has_judged = true;
    if (result.speedup->value >= least) continue;
    miss(report, {.code = "speedup_too_low",
                  .cause = fmt::format("{} has a speedup of {:.3g}, and {:g} was required.",
                                       result.device, result.speedup->value, least),
                  .device = result.device});
  }
  if (!has_judged)
    miss(report,
         {.code = "speedup_too_low", .cause = "No speedup was measured, and one was required."});
}

void gate_on_baseline(const Report& baseline, double tolerance, Report& report) {
  const std::vector<Entry> before = entries_of(baseline);
  const std::vector<Entry> now = entries_of(report);
  const auto matches = counterparts(before, now, false);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Entry& old = before[i];
    if (matches[i] == nullptr) {
      const auto is_its_failure = [&](const Result& result) {
        return result.requested && result.device == old.device && result.workload == old.workload &&
               (result.status == Outcome::wrong_result || result.status == Outcome::driver_failure);
      };
      // That has a finding of its own, and a new baseline would not mend it.
      if (std::any_of(report.results.begin(), report.results.end(), is_its_failure)) continue;
      miss(
          report,
          {.code = "result_missing",
           .cause = fmt::format("This run lacks the baseline's {} on {} ({}).", old.workload,
                                old.device, old.model),
           .evidence = {"its platform was " + (old.platform.empty() ? "none" : old.platform)},
           .fix =
               "Ask for the same workloads and devices as the baseline did, or record a new one."});
      continue;
    }
    const Entry& own = *matches[i];
    if (!own.is_like(old)) {
      miss(report,
           {.code = "unlike_jobs",
            .cause = fmt::format("The baseline ran another job of {}, so it cannot be compared.",
                                 old.workload),
            .evidence = {"baseline: " + old.job, "this run: " + own.job},
            .fix = "Give the flags that the baseline had, or record a new one."});
      continue;
    }
    if (is_far_apart(own.paths, old.paths)) {
      add_once(report, {.code = "unlike_jobs",
                        .severity = Severity::note,
                        .cause = fmt::format("The baseline's job was sized to {} paths and this "
                                             "one to {}; their rates were compared.",
                                             old.paths, own.paths)});
    }
    const double ratio = own.speed.over(old.speed.value);
    if (!is_slower(ratio, tolerance, own.speed.noise, old.speed.noise)) continue;
    miss(report,
         {.code = "slower_than_baseline",
          .cause = fmt::format("{} is {:.0f}% slower than the baseline in {}.", own.device,
                               100 * (1 - ratio), speed_title(own.workload, own.speed.figure)),
          .evidence = {fmt::format("{:.3g} against {:.3g} {}, with spreads of {:.1f}% and {:.1f}%; "
                                   "the tolerance is {:g}%",
                                   own.speed.value, old.speed.value, own.speed.unit,
                                   100 * own.speed.noise, 100 * old.speed.noise, 100 * tolerance)},
          .device = own.device});
  }
}

}  // namespace

bool can_be_baseline(const Report& report) { return !entries_of(report).empty(); }

void apply_gates(const Gates& gates, Report& report) {
  if (gates.gpus) gate_gpus(*gates.gpus, report);
  if (gates.least_speedup) gate_speedup(*gates.least_speedup, report);
  if (gates.baseline) gate_on_baseline(*gates.baseline, gates.tolerance, report);
}

}  // namespace gpucheck::analysis
