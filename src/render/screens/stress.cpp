// The live lines and the screen of `stress`.

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "names.hpp"
#include "readings.hpp"
#include "result_tables.hpp"
#include "screens.hpp"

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

void add_stress_details(const Result& result, Detail detail, Blocks& out) {
  constexpr std::size_t kMaxBriefErrors = 8;
  const StressRecord& record = *result.stress;
  const StressProgress& progress = record.progress;
  if (result.status == Outcome::skipped && result.reason) out.field("Cut short", *result.reason);
  if (record.first_operations_per_second) out.field("Speed", speed_line(record));
  out.field("Compute", counted(progress.compute_launches, "launch", "launches") + " checked");
  if (progress.tensor_route) out.field("Tensor", tensor_line(record));
  if (record.wanted_bytes > 0) {
    out.field("Memory",
              fmt::format("{} of {} free ({:.0f}%), {}", bytes_text(progress.tested_bytes),
                          bytes_text(record.free_bytes),
                          100 * static_cast<double>(progress.tested_bytes) /
                              static_cast<double>(record.free_bytes),
                          counted(progress.memory_passes, "full pass", "full passes")));
  }
  if (const std::string sensors = sensors_line(record); !sensors.empty())
    out.field("Sensors", sensors);
  if (record.new_ecc_corrected_errors || record.new_ecc_uncorrected_errors) {
    out.field("New ECC", fmt::format("{} corrected, {} uncorrected",
                                     figure_text(record.new_ecc_corrected_errors, "{:.0f}"),
                                     figure_text(record.new_ecc_uncorrected_errors, "{:.0f}")));
  }
  const std::size_t shown = detail == Detail::verbose
                                ? progress.errors.size()
                                : std::min(progress.errors.size(), kMaxBriefErrors);
  for (std::size_t i = 0; i < shown; ++i) out.field("Error", describe(progress.errors[i]));
  if (shown < progress.errors.size()) out.field("", "--verbose lists more");
}

// Without the benchmarks that a gate runs first.
Results stress_results(const Report& report) {
  Results results = in_reading_order(report, results_of(report));
  std::erase_if(results, [](const Result* result) { return is_benchmark(*result); });
  return results;
}

}  // namespace

void add_stress_progress(const Report& report, const Results& results, Blocks& out) {
  std::vector<Row> rows;
  for (const Result* result : results) {
    const TraceSample& now = result->stress->latest;
    rows.push_back({{to_string(result->device)},
                    {short_name(report, result->device)},
                    {flops_text(now.operations_per_second)},
                    {figure_text(now.temperature_celsius, "{:.0f} °C")},
                    {figure_text(now.core_clock_hz, "{:.0f} MHz", 1e6)},
                    {bytes_text(result->stress->progress.tested_bytes)},
                    errors_cell(*result->stress)});
  }
  out.table({{"Id", Column::left},
             {"Device", Column::shrinking},
             {"FP32"},
             {"Temp"},
             {"Clock"},
             {"Tested"},
             {"Errors"}},
            rows);
}

void add_stress(const Report& report, Detail detail, Blocks& out) {
  const Results results = stress_results(report);
  std::vector<Row> rows;
  for (const Result* result : results) {
    Row& row = rows.emplace_back(outcome_row(report, *result));
    if (!result->stress) continue;
    if (result->status == Outcome::skipped) row.back().text = "stopped";
    row.push_back({duration_text(result->stress->progress.elapsed_seconds)});
    row.push_back({bytes_text(result->stress->progress.tested_bytes)});
    row.push_back(errors_cell(*result->stress));
  }
  out.table(outcome_columns({{"Time"}, {"Tested"}, {"Errors"}}), rows);
  for (const Result* result : results) {
    if (!result->stress) continue;
    if (results.size() > 1) out.heading(to_string(result->device));
    add_stress_details(*result, detail, out);
    add_load_chart(report, result->device, result->stress->trace, out);
  }
  Results benchmarks = results_of(report);
  std::erase_if(benchmarks, [](const Result* result) { return !is_benchmark(*result); });
  add_benchmarks(report, benchmarks, {}, detail, out);
}

std::string stress_verdict(const Report& report) {
  const Results results = stress_results(report);
  const Result& first = *results.at(0);
  const char* const lead =
      device_of(report, first.device).type == DeviceType::gpu ? "" : "No GPU was tested. ";
  const std::string rest = fmt::format(" passed: no errors in {} under load.",
                                       duration_text(first.stress->progress.elapsed_seconds));
  if (results.size() > 1) return fmt::format("{}{} devices{}", lead, results.size(), rest);
  return around_name(lead, short_name(report, first.device), rest);
}

}  // namespace gpucheck::render
