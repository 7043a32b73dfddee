#include "peak_gate.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "gpucheck/analysis/gates.hpp"
#include "gpucheck/model/units.hpp"

namespace gpucheck::analysis {
namespace {

struct GatedPart {
  Bound bound;
  const char* name;
  bool is_required;  // every GPU has it
};

constexpr std::array kGatedParts = {GatedPart{Bound::fp32, "FP32", true},
                                    GatedPart{Bound::memory, "memory", true},
                                    GatedPart{Bound::tensor_fp16, "tensor-core", false}};

// The highest metric with this bound, and its workload. The lower ones measure the cost of an
// access pattern, not the hardware.
std::pair<const Metric*, std::string> best_metric(const Report& report, DeviceId device,
                                                  Bound bound) {
  const Metric* best = nullptr;
  std::string workload;
  for (const Result& result : report.results) {
    if (result.device != device) continue;
    for (const Metric& metric : result.figures) {
      if (spec_of(metric.name, workloads::workload_named(result.workload).metrics).bound == bound &&
          (best == nullptr || metric.value > best->value)) {
        best = &metric;
        workload = result.workload;
      }
    }
  }
  return {best, workload};
}

std::optional<Finding> check_part(double required, const GatedPart& part, const Metric* best,
                                  DeviceId device) {
  Finding finding{.code = Code::share_too_low, .device = device};
  if (best == nullptr || !best->share_of_limit) {
    const bool was_measured = best != nullptr && best->value;
    // If the card has a rated peak, it has the hardware, so the measurement is required.
    const bool is_required = part.is_required || (best != nullptr && best->limit && !was_measured);
    if (!is_required && !was_measured) return std::nullopt;
    finding.severity = is_required ? Severity::error : Severity::note;
    finding.cause =
        fmt::format("The percentage of {} peak is unknown for {}{}.", part.name, device,
                    is_required ? ", but --min-share requires it" : ", so it was not checked");
    if (best != nullptr)
      finding.evidence = {best->reason.value_or(best->caveat.value_or("its peak is not known"))};
    if (is_required && was_measured)
      finding.fix = "Compare it with a known good run instead, using --baseline.";
    return finding;
  }
  if (best->share_of_limit >= required) return std::nullopt;
  finding.cause =
      fmt::format("{} reaches {:.1f}% of its {} peak, below the required {:g}%.", device,
                  std::floor(1000 * *best->share_of_limit) / 10, part.name, 100 * required);
  finding.evidence = {fmt::format("{}: {} of {}", best->name,
                                  quantity_text(best->value, best->unit, best->name),
                                  quantity_text(best->limit, best->unit, best->name))};
  finding.fix = kSlowDeviceFix;
  return finding;
}

}  // namespace

workloads::Workloads workloads_for_peak_gate() {
  workloads::Workloads all = workloads::workloads_for(&workloads::Workload::bench);
  std::erase_if(all, [](const workloads::Workload* workload) {
    return std::ranges::none_of(workload->metrics, [](const MetricSpec& spec) {
      return std::ranges::count(kGatedParts, spec.bound, &GatedPart::bound) > 0;
    });
  });
  return all;
}

std::vector<GateFinding> peak_gate_findings(double required, const Report& report) {
  std::set<DeviceId> gpus;
  std::set<DeviceId> failed;  // these have findings of their own
  for (const Result& result : report.results) {
    if (!result.requested || device_of(report, result.device).type != DeviceType::gpu) continue;
    gpus.insert(result.device);
    if (result.status == Outcome::wrong_result || result.status == Outcome::driver_failure)
      failed.insert(result.device);
  }
  if (gpus.empty())
    return {{{.code = Code::share_too_low,
              .cause = "No GPU was measured, but --min-share requires one."}}};
  std::vector<GateFinding> findings;
  for (const DeviceId device : gpus) {
    if (failed.contains(device)) continue;
    for (const GatedPart& part : kGatedParts) {
      const auto [best, workload] = best_metric(report, device, part.bound);
      if (auto finding = check_part(required, part, best, device))
        findings.push_back({std::move(*finding), workload});
    }
  }
  return findings;
}

}  // namespace gpucheck::analysis
