#include <fmt/format.h>

#include "gpucheck/model/text.hpp"
#include "gpucheck/render/text.hpp"
#include "verdicts.hpp"

namespace gpucheck::render {
namespace {

const Result* first_with(const Report& report, Outcome outcome) {
  const Result* found = nullptr;
  for (const Result& result : report.results) {
    if (result.status != outcome) continue;
    if (result.requested) return &result;
    if (found == nullptr || result.device == kHostId) found = &result;
  }
  return found;
}

std::string leading_error(const Report& report) {
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::error) return shortened(finding.cause, kSummaryLength);
  }
  return "Failed.";
}

}  // namespace

std::string summary(const Report& report) {
  if (report.status == Status::interrupted)
    return first_with(report, Outcome::wrong_result) != nullptr
               ? "Interrupted, after wrong results."
               : "Interrupted.";
  if (report.command_use && report.status != Status::usage_error)
    return shortened((has_finding(report, "deadline_passed") ? "Timed out. " : "") +
                         verdict_on_command(*report.command_use),
                     kSummaryLength);
  if (!report.comparison.runs.empty() && report.status != Status::usage_error)
    return verdict_of_comparison(report.comparison);
  if (report.status == Status::pass) {
    if (report.command == "occupancy") return verdict_of_occupancy(report);
    if (report.command == "watch")
      return fmt::format("Watching {}.", counted(report.gpus.size(), "GPU"));
    if (report.command == "doctor") return verdict_of_doctor(report);
    if (report.command == "sweep") return verdict_of_sweep(report);
    if (report.command == "stress") return verdict_of_stress(report);
    if (!report.workloads.empty())
      return fmt::format("There are {} workloads.", report.workloads.size());
    if (!report.together.empty()) return verdict_of_teamwork(report);
    return report.command == "list" ? verdict_of_list(report) : verdict_of_pass(report);
  }
  if (report.status == Status::wrong_result) {
    if (const Result* result = first_with(report, Outcome::wrong_result)) {
      return around_name(fmt::format("Wrong results: {} ", result->device),
                         device_of(report, result->device), " cannot be trusted.");
    }
  }
  if (report.status == Status::driver_failure && !has_finding(report, "deadline_passed")) {
    if (const Result* result = first_with(report, Outcome::driver_failure);
        result != nullptr && result->requested) {
      return around_name(fmt::format("Compute failed: {} ", result->device),
                         device_of(report, result->device), " did not finish.");
    }
  }
  return leading_error(report);
}

}  // namespace gpucheck::render
