#include "gpucheck/analysis/gates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "entries.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/workloads/catalogue.hpp"
#include "peak_gate.hpp"

namespace gpucheck::analysis {
namespace {

// Null if there is none.
Result* result_of(Report& report, std::optional<DeviceId> device, std::string_view workload) {
  const auto found = std::ranges::find_if(report.results, [&](const Result& result) {
    return result.device == device && result.workload == workload;
  });
  return found == report.results.end() ? nullptr : &*found;
}

void fail_gate(Report& report, Finding finding, std::string_view workload = {}) {
  escalate(report, Status::below_expectation);
  if (Result* result = result_of(report, finding.device, workload))
    result->missed_gates.push_back(finding.cause);
  // One device can miss a gate in several metrics, and add_once() would merge those findings.
  if (finding.subject.empty()) return report.findings.push_back(std::move(finding));
  add_once(report, std::move(finding));
}

void gate_gpus(unsigned expected, Report& report) {
  const std::size_t found = count_gpus(report);
  if (found == expected) return;
  fail_gate(report,
            {.code = Code::gpu_count,
             .cause = fmt::format("Found {}, but expected {}.", counted(found, "GPU"), expected),
             .fix = found < expected ? std::optional("$ gpucheck doctor") : std::nullopt});
}

void gate_speedup(double required, Report& report) {
  const auto is_gpu = [&](const Result& result) {
    return device_of(report, result.device).type == DeviceType::gpu;
  };
  // If a GPU was expected and is missing, a CPU's speedup must not satisfy the gate.
  const bool wants_gpu =
      std::ranges::any_of(report.results, is_gpu) || has_finding(report, Code::no_gpu);
  const std::string workload = workloads::leading_workload(report);
  bool has_judged = false;
  for (const Result& result : report.results) {
    if (!result.requested || !result.speedup || result.device == kHostId ||
        wants_gpu != is_gpu(result) || result.workload != workload)
      continue;
    has_judged = true;
    if (result.speedup->value >= required) continue;
    fail_gate(
        report,
        {.code = Code::speedup_too_low,
         .cause = fmt::format("{} has a speedup of {:.3g}, below the required {:g}.", result.device,
                              result.speedup->value, required),
         .fix = "A faster CPU also lowers the speedup. To test the device alone, compare it with "
                "a known good run using --baseline.",
         .device = result.device},
        workload);
  }
  if (!has_judged)
    fail_gate(report,
              {.code = Code::speedup_too_low,
               .cause = fmt::format("No {}speedup was measured, but --min-speedup requires one.",
                                    wants_gpu ? "GPU " : "")});
}

void gate_fraction_of_peak(double required, Report& report) {
  for (auto& [finding, workload] : peak_gate_findings(required, report)) {
    if (finding.severity == Severity::error) {
      fail_gate(report, std::move(finding), workload);
    } else {
      report.findings.push_back(std::move(finding));
    }
  }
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
      // The failure already has a finding, and a new baseline would not fix it.
      if (std::ranges::any_of(report.results, is_its_failure)) continue;
      fail_gate(
          report,
          {.code = Code::result_missing,
           .cause =
               fmt::format("The baseline has a result for {} on {} ({}), but this run does not.",
                           old.workload, old.device, old.model),
           .evidence = {"its platform was " + (old.platform.empty() ? "none" : old.platform)},
           .fix = "Run the same workloads and devices as the baseline. If you did, find out why "
                  "the device is missing:\n"
                  "$ gpucheck doctor\n"
                  "A new baseline would hide the missing device. Record one only if the change is "
                  "intended."});
      continue;
    }
    const Entry& own = *matches[i];
    if (!own.has_same_job(old)) {
      fail_gate(report,
                {.code = Code::unlike_jobs,
                 .cause = fmt::format(
                     "The baseline ran {} with different parameters, so it cannot be compared.",
                     old.workload),
                 .evidence = {"baseline: " + old.job, "this run: " + own.job},
                 .fix = "Use the same flags as the baseline, or record a new baseline.",
                 .subject = old.workload});
      continue;
    }
    if (sizes_differ_widely(own.size, old.size)) {
      add_once(report, {.code = Code::unlike_jobs,
                        .severity = Severity::note,
                        .cause = fmt::format(
                            "The baseline's job was sized to {} {}s and this "
                            "one to {}; their rates were compared.",
                            old.size, workloads::workload_named(old.workload).size_unit, own.size),
                        .subject = old.workload + " sizes"});
    }
    const double ratio = own.metric.speed_ratio_to(*old.metric.value);
    auto& lowest = result_of(report, own.device, own.workload)->baseline_ratio;
    lowest = std::min(lowest.value_or(ratio), ratio);
    if (!is_slower(ratio, tolerance, own.metric.noise(), old.metric.noise())) continue;
    fail_gate(report,
              {.code = Code::slower_than_baseline,
               .cause = fmt::format("{} is {:.0f}% slower than the baseline in {}.", own.device,
                                    100 * (1 - ratio), metric_title(own.workload, own.metric.name)),
               .evidence = {fmt::format(
                   "{} against {}, with spreads of {:.1f}% and {:.1f}%; "
                   "the tolerance is {:g}%",
                   quantity_text(own.metric.value, own.metric.unit, own.metric.name),
                   quantity_text(old.metric.value, old.metric.unit, old.metric.name),
                   100 * own.metric.noise(), 100 * old.metric.noise(), 100 * tolerance)},
               .fix = kSlowDeviceFix,
               .device = own.device},
              own.workload);
  }
}

}  // namespace

bool can_be_baseline(const Report& report) { return !entries_of(report).empty(); }

void apply_gates(const Gates& gates, Report& report) {
  report.is_gate = gates.gpus || gates.min_speedup || gates.min_fraction_of_peak || gates.baseline;
  if (gates.gpus) gate_gpus(*gates.gpus, report);
  if (gates.min_speedup) gate_speedup(*gates.min_speedup, report);
  if (gates.min_fraction_of_peak) gate_fraction_of_peak(*gates.min_fraction_of_peak, report);
  if (gates.baseline) gate_on_baseline(*gates.baseline, gates.tolerance, report);
}

void promote_warnings(Report& report) {
  report.is_gate = true;
  if (report.status > Status::below_expectation) return;
  // Existing errors stay first, so that the headline still shows one of them.
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  for (Finding& finding : report.findings) {
    if (finding.severity != Severity::warning) continue;
    finding.severity = Severity::error;
    finding.evidence.emplace_back("a warning, which --strict counts as an error");
    escalate(report, Status::below_expectation);
  }
}

}  // namespace gpucheck::analysis
