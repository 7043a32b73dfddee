// Those of `check` and `bench`.

#include "verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "names.hpp"

namespace gpucheck::render {
namespace {

std::string gpu_verdict(const Report& report, const std::vector<const Result*>& gpus) {
  const Result& best = **std::min_element(gpus.begin(), gpus.end(), [](auto* one, auto* other) {
    return one->seconds.total < other->seconds.total;
  });
  const Device& device = device_of(report, best.device);
  std::vector<std::string> cards;
  for (const Result* result : gpus) {
    const std::string card = device_of(report, result->device).same_as.value_or(result->device);
    if (std::find(cards.begin(), cards.end(), card) == cards.end()) cards.push_back(card);
  }
  const std::string works =
      cards.size() > 1
          ? fmt::format("{}{} GPUs work: ",
                        cards.size() == count_gpus(report) ? "All " : "The chosen ", cards.size())
          : "GPU compute works: ";
  if (!best.speedup || best.workload != kAsian)
    return around_name(works, device, " gave correct results.");
  const double ratio = best.speedup->value;
  if (ratio > 0.9 && ratio < 1.1) return around_name(works, device, " is as fast as this CPU.");
  const double factor = std::max(ratio, 1 / ratio);
  return around_name(works, device,
                     fmt::format(" is {:.{}f}x {} than this CPU.", factor, factor < 9.95 ? 1 : 0,
                                 ratio > 1 ? "faster" : "slower"));
}

}  // namespace

std::string around_name(std::string_view before, const Device& device, std::string_view after) {
  const std::size_t room = kSummaryLength - length_of(before) - length_of(after);
  return fmt::format("{}{}{}", before, shortened(short_name(device), room), after);
}

std::string verdict_of_pass(const Report& report) {
  std::vector<const Result*> gpus;
  std::vector<const Result*> others;
  const std::string workload = leading_workload(report);
  for (const Result& result : report.results) {
    if (result.workload != workload || !result.requested || result.status != Outcome::pass)
      continue;
    (device_of(report, result.device).type == DeviceType::gpu ? gpus : others).push_back(&result);
  }
  if (!gpus.empty()) return gpu_verdict(report, gpus);
  if (others.empty()) return "The kernel was built and saved; nothing was run.";

  const char* const lead =
      has_finding(report, "no_gpu") ? "No GPU was found. " : "No GPU was tested. ";
  if (others.size() > 1)
    return fmt::format("{}{} other devices gave correct results.", lead, others.size());
  return around_name(lead, device_of(report, others[0]->device), " gave correct results.");
}

std::string verdict_of_teamwork(const Report& report) {
  const Teamwork& teamwork = report.together.front();
  const auto devices = std::count_if(
      report.results.begin(), report.results.end(),
      [&](const Result& result) { return result.workload == teamwork.workload && result.share; });
  if (!teamwork.efficiency) return verdict_of_pass(report);
  return fmt::format("{}{} devices shared the job correctly, at {:.0f}% efficiency.",
                     has_finding(report, "no_gpu") ? "No GPU was found. " : "", devices,
                     100 * *teamwork.efficiency);
}

}  // namespace gpucheck::render
