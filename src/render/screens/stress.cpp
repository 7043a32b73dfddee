// The live lines and the screen of `stress`.

#include <fmt/format.h>

#include <algorithm>

#include "../health_text.hpp"
#include "../verdicts.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/text.hpp"
#include "names.hpp"
#include "readings.hpp"
#include "result_tables.hpp"

namespace gpucheck::render {
namespace {

Cell errors_cell(const StressRecord& record) {
  const std::uint64_t count = record.progress.error_count;
  return {count_text(count), count > 0 ? Tone::bad : Tone::plain};
}

bool is_benchmark(const Result& result) {
  return workloads::workload_named(result.workload).bench != nullptr;
}

std::string speed_line(const StressRecord& record) {
  std::string line = flops_text(record.first_operations_per_second) + " in FP32";
  if (!record.speed_lost_percent) return line;
  const double lost = *record.speed_lost_percent;
  return fmt::format("{}, at the end {} ({})", line, flops_text(record.last_operations_per_second),
                     lost < 0.05 ? "none lost" : fmt::format("{:.1f}% lost", lost));
}

std::string tensor_line(const StressRecord& record) {
  std::string line = fmt::format("{} through {}", duration_text(record.progress.tensor_seconds),
                                 *record.progress.tensor_route);
  if (record.tensor_power_watts && record.power_limit_watts > 0.0)
    line += fmt::format(", at {:.0f} of {:.0f} W ({:.0f}%)", *record.tensor_power_watts,
                        *record.power_limit_watts,
                        100 * *record.tensor_power_watts / *record.power_limit_watts);
  return line;
}

std::string sensors_line(const StressRecord& record) {
  std::vector<std::string> parts;
  if (record.mean_load_percent)
    parts.push_back(fmt::format("{:.0f}% busy", *record.mean_load_percent));
  if (record.peak_temperature_celsius)
    parts.push_back(fmt::format("at most {:.0f} °C", *record.peak_temperature_celsius));
  if (record.throttled_percent) {
    parts.push_back(record.throttle_reasons.empty()
                        ? "never throttled"
                        : fmt::format("throttled {:.0f}% of the time ({})",
                                      *record.throttled_percent,
                                      spaced(joined(record.throttle_reasons, ", "))));
  }
  return joined(parts, ", ");
}

std::string stress_details(const Result& result, const Style& style) {
  constexpr std::size_t kUsuallyListed = 8;
  const StressRecord& record = *result.stress;
  const StressProgress& progress = record.progress;
  std::string text;
  if (result.status == Outcome::skipped && result.reason)
    text += labelled("Cut short", *result.reason, style);
  if (record.first_operations_per_second) text += labelled("Speed", speed_line(record), style);
  text += labelled("Compute", counted(progress.compute_launches, "launch", "launches") + " checked",
                   style);
  if (progress.tensor_route) text += labelled("Tensor", tensor_line(record), style);
  if (record.wanted_bytes > 0) {
    text += labelled("Memory",
                     fmt::format("{} of {} free ({:.0f}%), {}", bytes_text(progress.tested_bytes),
                                 bytes_text(record.free_bytes),
                                 100 * static_cast<double>(progress.tested_bytes) /
                                     static_cast<double>(record.free_bytes),
                                 counted(progress.memory_passes, "full pass", "full passes")),
                     style);
  }
  if (const std::string sensors = sensors_line(record); !sensors.empty())
    text += labelled("Sensors", sensors, style);
  if (record.new_ecc_corrected_errors || record.new_ecc_uncorrected_errors) {
    text += labelled("New ECC",
                     fmt::format("{} corrected, {} uncorrected",
                                 figure_text(record.new_ecc_corrected_errors, "{:.0f}"),
                                 figure_text(record.new_ecc_uncorrected_errors, "{:.0f}")),
                     style);
  }
  const std::size_t listed =
      style.verbose ? progress.errors.size() : std::min(progress.errors.size(), kUsuallyListed);
  for (std::size_t i = 0; i < listed; ++i)
    text += labelled("Error", describe(progress.errors[i]), style);
  if (listed < progress.errors.size()) text += labelled("", "--verbose lists more", style);
  return text;
}

// Those that are not of a gate's benchmarks.
Results stress_results(const Report& report) {
  Results results = in_reading_order(report, report.results);
  std::erase_if(results, [](const Result* result) { return is_benchmark(*result); });
  return results;
}

}  // namespace

std::string stress_lines(const Report& report, const std::vector<const Result*>& results) {
  std::vector<Row> rows;
  for (const Result* result : results) {
    const TraceSample& now = result->stress->latest;
    rows.push_back({{to_string(result->device)},
                    {short_name(device_of(report, result->device))},
                    {flops_text(now.operations_per_second)},
                    {figure_text(now.temperature_celsius, "{:.0f} °C")},
                    {figure_text(now.core_clock_hz, "{:.0f} MHz", 1e6)},
                    {bytes_text(result->stress->progress.tested_bytes)},
                    errors_cell(*result->stress)});
  }
  return table({{"Id", Column::left},
                {"Device", Column::shrinking},
                {"FP32"},
                {"Temp"},
                {"Clock"},
                {"Tested"},
                {"Errors"}},
               rows, {.columns = 79});
}

std::string stress_text(const Report& report, const Style& style) {
  const Results results = stress_results(report);
  std::vector<Row> rows;
  std::vector<std::string> sections(2);
  for (const Result* result : results) {
    Row& row = rows.emplace_back(outcome_row(report, *result));
    if (!result->stress) continue;
    if (result->status == Outcome::skipped) row.back().text = "stopped";
    row.push_back({duration_text(result->stress->progress.elapsed_seconds)});
    row.push_back({bytes_text(result->stress->progress.tested_bytes)});
    row.push_back(errors_cell(*result->stress));
    sections.push_back(
        (results.size() > 1 ? wrapped("", to_string(result->device), style, Tone::strong) : "") +
        stress_details(*result, style));
  }
  sections[0] = headline(report, style);
  sections[1] = table(outcome_columns({{"Time"}, {"Tested"}, {"Errors"}}), rows, style);
  Report benchmarks{.devices = report.devices};
  std::ranges::copy_if(report.results, std::back_inserter(benchmarks.results), is_benchmark);
  sections.push_back(bench_text(benchmarks, {}, style));
  sections.push_back(health_text(report, style));
  sections.push_back(findings_text(report, style));
  return stacked(sections);
}

std::string verdict_of_stress(const Report& report) {
  const Results results = stress_results(report);
  const Result& first = *results.at(0);
  const char* const lead =
      device_of(report, first.device).type == DeviceType::gpu ? "" : "No GPU was tested. ";
  const std::string rest =
      fmt::format(" stayed right for {}.", duration_text(first.stress->progress.elapsed_seconds));
  if (results.size() > 1) return fmt::format("{}{} devices{}", lead, results.size(), rest);
  return around_name(lead, device_of(report, first.device), rest);
}

}  // namespace gpucheck::render
