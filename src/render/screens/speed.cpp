#include "../reservations.hpp"

#include <algorithm>

#include "../verdicts.hpp"
#include "api_lists.hpp"
#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::render {
namespace {

bool has_finding_on(const Report& report, Code code, DeviceId device) {
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    return finding.code == code && finding.device == device;
  });
}

// A slow link says nothing of the card.
std::optional<double> low_share_of(const Report& report, DeviceId device) {
  std::optional<double> lowest;
  for (const Result& result : report.results) {
    if (result.device != device) continue;
    for (const Metric& metric : result.figures) {
      const MetricSpec spec =
          spec_of(metric.name, workloads::workload_named(result.workload).metrics);
      if (!is_link(spec.bound) && metric.share_of_limit.value_or(1) < spec.healthy_fraction)
        lowest = std::min(lowest.value_or(1), *metric.share_of_limit);
    }
  }
  return lowest;
}

std::optional<std::string> reservation_on(const Report& report, DeviceId device) {
  if (has_finding_on(report, Code::gpu_shared, device)) return " is shared with another job.";
  if (const auto share = low_share_of(report, device))
    return fmt::format(" reaches only {:.0f}% of its peak.", 100 * *share);
  if (has_finding_on(report, Code::clock_low, device)) return " runs far below its peak.";
  if (has_finding_on(report, Code::slow_twin, device)) return " is slower than its twin.";
  for (const CardHealth& card : report.health.value_or(std::vector<CardHealth>())) {
    if (card.device == device && std::ranges::any_of(card.signals, &HealthSignal::is_bad))
      return " has a health warning.";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> verdict_with_reservation(const Report& report) {
  if (report.status != Status::pass || !report.health) return std::nullopt;
  // Doctor passes with one device of several, which its own verdict says.
  if (std::ranges::any_of(report.results, [](const Result& result) {
        return result.requested && result.status != Outcome::pass &&
               result.status != Outcome::skipped;
      }))
    return std::nullopt;
  for (const Result& result : report.results) {
    const Device& device = device_of(report, result.device);
    if (result.status != Outcome::pass || device.type != DeviceType::gpu) continue;
    if (const auto reservation = reservation_on(report, device.id)) {
      const std::string lead = std::holds_alternative<StressPayload>(report.payload)
                                   ? "Results stayed right"
                                   : what_works(report, device) + " works";
      return around_name(
          count_gpus(report) > 1 ? fmt::format("{}, but {} ", lead, device.id) : lead + ", but ",
          device, *reservation);
    }
  }
  return std::nullopt;
}

}  // namespace gpucheck::render
