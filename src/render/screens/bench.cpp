// The screens of `check` and `bench`.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "../health_text.hpp"
#include "../verdicts.hpp"
#include "api_lists.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/text.hpp"
#include "names.hpp"
#include "readings.hpp"
#include "result_tables.hpp"

namespace gpucheck::render {
namespace {

// The result whose values and checks stand for the run; null if none passed.
const Result* leading_result(const Results& results) {
  for (const Result* result : results) {
    if (result->status == Outcome::pass && result->requested) return result;
  }
  return nullptr;
}

std::string checks_lines(const Result& result, const Style& style) {
  std::vector<std::string> passed;
  std::string others;
  for (const Check& check : result.checks) {
    const std::string claim = workloads::workload_named(result.workload).check_claim(check);
    const std::string doubt = fmt::format("whether {}: {}", claim, check.detail);
    if (check.status == CheckStatus::pass) passed.push_back(claim);
    if (check.status == CheckStatus::inconclusive) others += labelled("Undecided", doubt, style);
    if (check.status == CheckStatus::not_run && result.device != kHostId)
      others += labelled("Not checked", doubt, style);
  }
  return labelled("Checked", joined(passed, "; "), style) + others;
}

std::string peak_lines(const Results& results, const Style& style) {
  std::string text;
  for (const Result* result : results) {
    const auto& rate = result->throughput;
    if (!rate || !rate->share_of_limit) continue;
    text += labelled(text.empty() ? "Peak" : "",
                     fmt::format("{} reaches {:.0f}% of the {} that it could on this job in theory",
                                 result->device, 100 * *rate->share_of_limit,
                                 quantity_text(rate->limit, rate->unit, kThroughput)),
                     style);
  }
  return text;
}

std::string baseline_lines(const Results& results, const Style& style) {
  std::string text;
  for (const Result* result : results) {
    if (!result->baseline_ratio) continue;
    text += labelled(text.empty() ? "Baseline" : "",
                     fmt::format("{} runs at {:.0f}% of the saved run's speed{}", result->device,
                                 100 * *result->baseline_ratio,
                                 result->figures.size() > 1 ? ", in its weakest figure" : ""),
                     style);
  }
  return text;
}

std::string sensor_lines(const Results& results, const Style& style) {
  const auto is_read = [](const Result* result) { return result->idle && result->loaded; };
  const bool has_several = std::ranges::count_if(results, is_read) > 1;
  std::string text;
  for (const Result* result : results) {
    if (!is_read(result)) continue;
    const std::string which = has_several ? to_string(result->device) + ": " : "";
    const auto throttle = throttle_text(*result->loaded);
    text += labelled("Before", which + brief_readings(*result->idle), style);
    text += labelled("Under load",
                     which + brief_readings(*result->loaded) + (throttle ? ", " + *throttle : ""),
                     style);
  }
  return text;
}

std::string job_lines(const Results& results, const Style& style, bool with_option) {
  for (const Result* result : results) {
    const auto job = workloads::workload_named(result->workload).job_info(*result);
    if (job.title.empty()) continue;
    return labelled("Job", job.title, style) +
           (with_option && !job.terms.empty() ? labelled("Option", job.terms, style) : "");
  }
  return {};
}

std::string footer(const Results& results, const Style& style, bool with_option) {
  std::string text = sensor_lines(results, style) + job_lines(results, style, with_option);
  for (const Result* result : results) {
    if (result->status == Outcome::skipped && result->requested && result->reason)
      text += labelled("Not run", fmt::format("{}: {}", result->device, *result->reason), style);
  }
  const Result* leader = leading_result(results);
  if (leader == nullptr) return text;
  text += checks_lines(*leader, style);
  if (leader->share && !leader->job.is_null())
    text += labelled("", "on a spread of the chunks; --verbose gives the counts", style);
  if (leader->speedup) {
    text += labelled("Speedup",
                     fmt::format("against the fastest CPU result ({}){}", leader->speedup->against,
                                 style.verbose ? "" : ", rounded for noise"),
                     style);
  }
  return text + peak_lines(results, style) + baseline_lines(results, style);
}

std::string details_of(const Report& report, const Result& result, const Style& style) {
  constexpr std::array kStatusWords = {"passed", "FAILED", "inconclusive", "did not run"};
  const Timing& seconds = result.seconds;
  std::string text =
      wrapped("", to_string(result.device) + ' ' + device_of(report, result.device).name, style,
              Tone::strong);
  text += labelled("Times",
                   fmt::format("build {}, kernel {}, total {}; timed runs: {}",
                               duration_text(seconds.build), duration_text(seconds.kernel),
                               duration_text(seconds.total), seconds.samples.size()),
                   style);
  for (const Check& check : result.checks) {
    const char* const word = kStatusWords.at(static_cast<std::size_t>(check.status));
    text += labelled(check.name, fmt::format("{}: {}", word, check.detail), style);
  }
  return stacked({text, values_table(result, style)});
}

std::string workload_text(const Report& report, const BenchPayload& bench, const Results& results,
                          const Style& style) {
  if (is_microbenchmark(results))
    return microbenchmark_table(report, results, style) + baseline_lines(results, style) +
           api_ratio_lines(report, results, style);
  const MultiDeviceResult* combined = nullptr;
  for (const MultiDeviceResult& candidate : bench.together) {
    if (candidate.workload == results.front()->workload) combined = &candidate;
  }
  const bool is_shared =
      std::ranges::any_of(results, [](const Result* result) { return result->share.has_value(); });
  std::vector<std::string> sections = {
      is_shared ? shares_table(report, results, combined, style)
                : times_table(report, results, style, true),
      metrics_table(results, style),
      footer(results, style, true) + api_ratio_lines(report, results, style)};
  if (combined != nullptr && combined->efficiency) {
    sections.back() += labelled(
        "Scaling",
        fmt::format("{:.0f}% of what the devices do alone, added up", 100 * *combined->efficiency),
        style);
  }
  const Result* leader = leading_result(results);
  for (const Result* result : results) {
    if (style.verbose || (result->status == Outcome::wrong_result && !result->job.is_null())) {
      sections.push_back(details_of(report, *result, style));
    } else if (result == leader && !result->values.empty()) {
      sections.push_back(
          wrapped("",
                  fmt::format("Values from {}, ± one standard error",
                              is_shared ? "all together" : to_string(result->device)),
                  style, Tone::strong) +
          values_table(*result, style));
    }
  }
  return stacked(sections);
}

}  // namespace

std::string check_text(const Report& report, const Style& style) {
  const auto is_another = [&](const Result& result) {
    return result.workload != report.results[0].workload;
  };
  if (style.verbose || report.results.empty() || std::ranges::any_of(report.results, is_another))
    return bench_text(report, {}, style);
  const Results results = in_reading_order(report, report.results);
  return stacked({headline(report, style), times_table(report, results, style, false),
                  footer(results, style, false) + api_ratio_lines(report, results, style) +
                      cuda_trial_line(report, style) + health_text(report, style),
                  findings_text(report, style)});
}

std::string bench_text(const Report& report, const BenchPayload& bench, const Style& style) {
  std::vector<Row> workloads;
  for (const auto& [name, description] : bench.workloads)
    workloads.push_back({{name}, {description}});
  std::vector<std::string> sections = {
      headline(report, style),
      table({{"Workload", Column::left}, {"Measures", Column::left}}, workloads, style)};
  const std::span<const Result> all = report.results;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(
        first, all.end(), [&](const Result& result) { return result.workload != first->workload; });
    const bool is_alone = first == all.begin() && last == all.end();
    sections.push_back(
        (is_alone ? "" : wrapped("", first->workload, style, Tone::strong)) +
        workload_text(report, bench, in_reading_order(report, {first, last}), style));
    first = last;
  }
  sections.push_back(health_text(report, style));
  sections.push_back(findings_text(report, style));
  return stacked(sections);
}

}  // namespace gpucheck::render
