// The screens of `check` and `bench`.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "asian_text.hpp"
#include "findings.hpp"
#include "gpucheck/render/text.hpp"
#include "layout.hpp"
#include "names.hpp"
#include "sensor_text.hpp"
#include "units.hpp"

namespace gpucheck::render {
namespace {

Cell outcome_cell(Outcome outcome) {
  switch (outcome) {
    case Outcome::pass:
      return {"correct", Tone::good};
    case Outcome::wrong_result:
      return {"WRONG", Tone::bad};
    case Outcome::driver_failure:
      return {"FAILED", Tone::bad};
    case Outcome::skipped:
      break;
  }
  return {"not run", Tone::caution};
}

// GPUs first, since they are what the reader came for.
std::vector<const Result*> in_reading_order(const Report& report) {
  std::vector<const Result*> results;
  for (const Result& result : report.results) results.push_back(&result);
  std::stable_partition(results.begin(), results.end(), [&](const Result* result) {
    return device_of(report, result->device).type == DeviceType::gpu;
  });
  return results;
}

std::string spread_text(const Timing& seconds) {
  if (!seconds.spread || !seconds.total) return kUnknown;
  return fmt::format("{:.1f}%", 100 * *seconds.spread / *seconds.total);
}

std::string results_table(const Report& report, const Style& style, bool with_spread) {
  constexpr std::ptrdiff_t kAfterTime = 4;
  std::vector<Column> columns = {{"Id", Column::left},
                                 {"Device", Column::shrinking},
                                 {"Result", Column::left},
                                 {"Time"},
                                 {"Steps/s"},
                                 {"Speedup"}};
  if (with_spread) columns.insert(columns.begin() + kAfterTime, {"Spread"});
  std::vector<Row> rows;
  for (const Result* result : in_reading_order(report)) {
    const Timing seconds = result->status == Outcome::pass ? result->seconds : Timing{};
    Row row = {{result->device},
               {short_name(device_of(report, result->device))},
               outcome_cell(result->status),
               {duration_text(seconds.total)},
               {result->throughput ? with_prefix(result->throughput->value) : kUnknown},
               {result->speedup ? ratio_text(result->speedup->value) : kUnknown}};
    if (with_spread) row.insert(row.begin() + kAfterTime, {spread_text(seconds)});
    rows.push_back(row);
  }
  return table(columns, rows, style);
}

// The result whose values and checks stand for the run; null if none passed.
const Result* leading_result(const Report& report) {
  for (const Result* result : in_reading_order(report)) {
    if (result->status == Outcome::pass && result->requested) return result;
  }
  return nullptr;
}

std::string checks_line(const Result& result, const Style& style) {
  std::vector<std::string> passed;
  std::string others;
  for (const Check& check : result.checks) {
    if (check.status == CheckStatus::pass) passed.push_back(check.name);
    if (check.status == CheckStatus::inconclusive) {
      others +=
          labelled("", fmt::format("{} is inconclusive: {}", check.name, check.detail), style);
    }
    if (check.status == CheckStatus::not_run && result.device != kHostId) {
      others += labelled("", fmt::format("{} did not run: {}", check.name, check.detail), style);
    }
  }
  return labelled("Checks", fmt::format("{} passed", fmt::join(passed, ", ")), style) + others;
}

std::string sensor_lines(const Report& report, const Style& style) {
  const auto is_read = [](const Result& result) { return result.idle && result.loaded; };
  const bool has_several = std::count_if(report.results.begin(), report.results.end(), is_read) > 1;
  std::string text;
  for (const Result& result : report.results) {
    if (!is_read(result)) continue;
    const std::string which = has_several ? result.device + ": " : "";
    const auto throttle = throttle_text(*result.loaded);
    text += labelled("Idle", which + brief_readings(*result.idle), style);
    text += labelled("Under load",
                     which + brief_readings(*result.loaded) + (throttle ? ", " + *throttle : ""),
                     style);
  }
  return text;
}

std::string footer(const Report& report, const Style& style, bool with_option) {
  std::string text = sensor_lines(report, style);
  for (const Result& result : report.results) {
    if (!result.job) continue;
    text += labelled("Job", job_text(*result.job), style);
    if (with_option) text += labelled("Option", option_text(*result.job), style);
    break;
  }
  const Result* leader = leading_result(report);
  if (leader == nullptr) return text;
  text += checks_line(*leader, style);
  if (leader->speedup) {
    text += labelled(
        "Speedup",
        fmt::format("by time, against the fastest CPU result ({})", leader->speedup->against),
        style);
  }
  return text;
}

std::string details_of(const Report& report, const Result& result, const Style& style) {
  constexpr std::array kStatusWords = {"passed", "FAILED", "inconclusive", "did not run"};
  const Timing& seconds = result.seconds;
  std::string text =
      wrapped("", result.device + ' ' + device_of(report, result.device).name, style, Tone::strong);
  text += labelled("Times",
                   fmt::format("build {}, kernel {}, total {}; timed runs: {}",
                               duration_text(seconds.build), duration_text(seconds.kernel),
                               duration_text(seconds.total), seconds.samples.size()),
                   style);
  for (const Check& check : result.checks) {
    const char* const word = kStatusWords.at(static_cast<std::size_t>(check.status));
    text += labelled(check.name, fmt::format("{}: {}", word, check.detail), style);
  }
  return stacked({text, values_table(result.values, style)});
}

}  // namespace

std::string check_text(const Report& report, const Style& style) {
  if (style.verbose) return bench_text(report, style);
  return stacked({headline(report, style), results_table(report, style, false),
                  footer(report, style, false), findings_text(report, style)});
}

std::string bench_text(const Report& report, const Style& style) {
  std::vector<std::string> sections = {headline(report, style), results_table(report, style, true),
                                       footer(report, style, true)};
  const Result* leader = leading_result(report);
  for (const Result* result : in_reading_order(report)) {
    if (style.verbose || result->status == Outcome::wrong_result) {
      sections.push_back(details_of(report, *result, style));
    } else if (result == leader) {
      sections.push_back(
          wrapped("", fmt::format("Values from {}, ± one standard error", result->device), style,
                  Tone::strong) +
          values_table(result->values, style));
    }
  }
  sections.push_back(findings_text(report, style));
  return stacked(sections);
}

}  // namespace gpucheck::render
