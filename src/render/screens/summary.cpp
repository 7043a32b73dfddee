#include "../verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "../reservations.hpp"
#include "api_lists.hpp"
#include "gpucheck/model/overloaded.hpp"
#include "gpucheck/model/text.hpp"
#include "names.hpp"
#include "result_tables.hpp"

namespace gpucheck::render {
namespace {

std::string gpu_verdict(const Report& report, const std::vector<const Result*>& gpus) {
  const Result& best = **std::ranges::min_element(
      gpus, [](auto* one, auto* other) { return one->seconds.total < other->seconds.total; });
  const Device& device = device_of(report, best.device);
  std::set<DeviceId> cards;
  for (const Result* result : gpus)
    cards.insert(device_of(report, result->device).same_as.value_or(result->device));
  const std::string subject = what_works(report, device);
  const std::string works =
      cards.size() > 1
          ? fmt::format(
                "{}{} GPUs work{}: ", cards.size() == count_gpus(report) ? "All " : "The chosen ",
                cards.size(), subject == "GPU compute" ? "" : " with " + subject)
          : subject + " works: ";
  // With several, `works` has said so, and leaves little room for the name.
  const auto is = [&](const char* conjunction, const std::string& speed) {
    return around_name(works, device,
                       fmt::format(" is {}{}.", cards.size() > 1 ? "" : conjunction, speed));
  };
  const bool is_primary = best.workload == workloads::primary().name;
  if (is_primary && best.throughput && best.throughput->share_of_limit)
    return is("correct, ",
              fmt::format("at {:.0f}% of peak", 100 * *best.throughput->share_of_limit));
  if (!is_primary || !best.speedup) return around_name(works, device, " gave correct results.");
  if (best.speedup->value <= 0.9) return is("correct, but ", "slower than this CPU");
  if (best.speedup->value < 1.1) return is("correct, and ", "as fast as this CPU");
  return is("correct, ", fmt::format("at about {} CPU speed", speedup_text(report, best)));
}

const Result* first_with(const Report& report, Outcome outcome) {
  const Result* found = nullptr;
  for (const Result& result : report.results) {
    if (result.status != outcome) continue;
    if (result.requested) return &result;
    if (found == nullptr || result.device == kHostId) found = &result;
  }
  return found;
}

std::string verdict_on_troubled_command(const Report& report, const CommandUse& use) {
  const std::string name = use.program_name();
  const auto cause = std::ranges::find(report.findings, Severity::error, &Finding::severity);
  const std::string verdict = use.exit_code != 0 ? name + " failed."
                              : use.kernel_launches && use.used_gpu != true
                                  ? name + " used no GPU."
                                  : verdict_on_command(use);
  const std::string more = cause != report.findings.end() ? cause->cause
                           : use.exit_code != 0           ? "No cause was seen on the GPU's side."
                                                          : "";
  return more.empty() || length_of(verdict + more) >= kSummaryLength ? verdict
                                                                     : verdict + ' ' + more;
}

std::string leading_error(const Report& report) {
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::error) return shortened(finding.cause, kSummaryLength);
  }
  return "Failed.";
}

}  // namespace

std::string around_name(std::string_view before, const std::string& name, std::string_view after,
                        std::size_t room) {
  return fmt::format("{}{}{}", before, shortened(name, room - length_of(before) - length_of(after)),
                     after);
}

std::string around_name(std::string_view before, const Device& device, std::string_view after) {
  return around_name(before, short_name(device), after, kSummaryLength);
}

std::string verdict_of_pass(const Report& report) {
  std::vector<const Result*> gpus;
  std::vector<const Result*> others;
  const std::string workload = workloads::leading_workload(report);
  for (const Result& result : report.results) {
    if (result.workload != workload || !result.requested || result.status != Outcome::pass)
      continue;
    (device_of(report, result.device).type == DeviceType::gpu ? gpus : others).push_back(&result);
  }
  if (!gpus.empty()) return gpu_verdict(report, gpus);
  if (others.empty()) return "The kernel was built and saved; nothing was run.";

  const char* const lead =
      has_finding(report, Code::no_gpu) ? "No GPU was found. " : "No GPU was tested. ";
  // The host is what the devices are compared with, and no device of its own beside them.
  if (others.size() > 1)
    std::erase_if(others, [](const Result* result) { return result->device == kHostId; });
  if (others.size() > 1)
    return fmt::format("{}{} other devices gave correct results.", lead, others.size());
  return around_name(lead, device_of(report, others[0]->device), " gave correct results.");
}

std::string verdict_of_multi_device(const Report& report, const BenchPayload& bench) {
  const auto& jobs = bench.together;
  const auto devices = std::ranges::count_if(report.results, [&](const Result& result) {
    return result.workload == jobs[0].workload && result.share;
  });
  // An unknown efficiency sorts first.
  const auto [worst, best] = std::ranges::minmax_element(jobs, {}, &MultiDeviceResult::efficiency);
  if (!worst->efficiency) return verdict_of_pass(report);
  const std::string least = fmt::format("{:.0f}", 100 * *worst->efficiency);
  const std::string most = fmt::format("{:.0f}", 100 * *best->efficiency);
  return fmt::format("{}{} devices shared {} correctly, at {}% efficiency.",
                     has_finding(report, Code::no_gpu) ? "No GPU was found. " : "", devices,
                     jobs.size() == 1 ? "the job" : counted(jobs.size(), "job"),
                     least == most ? least : least + " to " + most);
}

std::string summary(const Report& report) {
  if (report.status == Status::interrupted)
    return first_with(report, Outcome::wrong_result) != nullptr
               ? "Interrupted, after wrong results."
               : "Interrupted.";
  const auto* program = std::get_if<ProgramPayload>(&report.payload);
  if (program != nullptr && program->command_use && report.status != Status::usage_error) {
    const bool has_failed = report.status == Status::command_failed;
    if (program->mode == ProgramPayload::Mode::doctor &&
        (has_failed || report.status == Status::below_expectation))
      return verdict_on_troubled_command(report, *program->command_use);
    const std::string lead =
        has_failed ? fmt::format("Failed with exit code {}. ", program->command_use->exit_code)
        : has_finding(report, Code::deadline_passed) ? "Timed out. "
                                                     : "";
    return lead + verdict_on_command(*program->command_use, kSummaryLength - lead.size());
  }
  const auto* compared = std::get_if<Comparison>(&report.payload);
  if (compared != nullptr && !compared->runs.empty() && report.status != Status::usage_error) {
    const char* const caveat = has_finding(report, Code::run_missing) ? "A node printed no run. "
                               : has_finding(report, Code::input_skipped)
                                   ? "Some input was not read. "
                                   : "";
    const Comparison& comparison = *compared;
    const bool is_good_news = !has_problems(comparison) && comparison.health_outliers.empty();
    const bool is_only_strict = *caveat == '\0' && report.status != Status::pass && is_good_news;
    if (is_only_strict) return leading_error(report);
    const std::string verdict = caveat + verdict_of_comparison(comparison);
    // Good news is not worth a broken sentence.
    if (length_of(verdict) > kSummaryLength && *caveat != '\0' && is_good_news)
      return std::string(trimmed(caveat));
    return shortened(verdict, kSummaryLength);
  }
  if (const auto verdict = verdict_on_apis(report)) return *verdict;
  if (const auto verdict = verdict_with_reservation(report)) return *verdict;
  if (report.status == Status::pass) {
    return std::visit(
        Overloaded{
            [&](const ListPayload&) { return verdict_of_list(report); },
            [&](const BenchPayload& bench) {
              if (!bench.workloads.empty())
                return fmt::format("There are {} workloads.", bench.workloads.size());
              return bench.together.empty() ? verdict_of_pass(report)
                                            : verdict_of_multi_device(report, bench);
            },
            [&](const SweepPayload&) { return verdict_of_sweep(report); },
            [&](const StressPayload&) { return verdict_of_stress(report); },
            [&](const DoctorPayload&) { return verdict_of_doctor(report); },
            [&](const WatchPayload& sample) {
              return fmt::format("Watching {}.", counted(sample.gpus.size(), "GPU"));
            },
            [&](const OccupancyPayload& payload) { return verdict_of_occupancy(report, payload); },
            [&](const auto& /*has_only_results*/) { return verdict_of_pass(report); }},
        report.payload);
  }
  if (report.status == Status::wrong_result) {
    if (const Result* result = first_with(report, Outcome::wrong_result)) {
      return around_name(fmt::format("Wrong results: {} ", result->device),
                         device_of(report, result->device), " cannot be trusted.");
    }
  }
  if (report.status == Status::driver_failure && !has_finding(report, Code::deadline_passed)) {
    if (const Result* result = first_with(report, Outcome::driver_failure);
        result != nullptr && result->requested) {
      return around_name(fmt::format("Compute failed: {} ", result->device),
                         device_of(report, result->device), " did not finish.");
    }
  }
  return leading_error(report);
}

}  // namespace gpucheck::render
