#include "result_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpucheck/model/units.hpp"
#include "names.hpp"

namespace gpucheck::render {
namespace {

Cell outcome_cell(const Result& result) {
  switch (result.status) {
    case Outcome::pass:
      return {"correct", Tone::good};
    case Outcome::wrong_result:
      return {"WRONG", Tone::bad};
    case Outcome::driver_failure:
      return {result.timed_out == true ? "timeout" : "FAILED", Tone::bad};
    case Outcome::skipped:
      break;
  }
  return {"not run", Tone::caution};
}

double relative_spread(const Timing& seconds) {
  return seconds.spread.value_or(0) / seconds.total.value_or(1);
}

std::string spread_text(const Timing& seconds) {
  if (!seconds.spread || !seconds.total) return kUnknown;
  return fmt::format("{:.1f}%", 100 * relative_spread(seconds));
}

std::string throughput_title(const Results& results) {
  std::string title(workloads::workload_named(results.front()->workload).throughput_label);
  for (const Result* result : results) {
    if (title.empty() && result->throughput) title = title_case(result->throughput->unit);
  }
  return title;
}

Cell throughput_cell(const Result& result) {
  return {result.throughput ? with_prefix(result.throughput->value) : kUnknown};
}

// One line for the figures that have the same thing to say.
void add_figure_notes(const char* label, const Result& result,
                      std::optional<std::string> (*note_of)(const Metric&), Blocks& out) {
  Notes notes;
  for (const Metric& metric : result.figures) {
    if (const auto note = note_of(metric)) notes.add(*note, metric_label(result, metric));
  }
  for (const auto& [note, figures] : notes.all)
    out.field(label, fmt::format("{} on {}: {}", figures, result.device, note));
}

void add_microbenchmark_notes(const Result& result, Detail detail, Blocks& out) {
  if (result.status == Outcome::skipped) {
    if (result.reason) out.field("Not run", fmt::format("{}: {}", result.device, *result.reason));
    return;
  }
  add_figure_notes(
      "Route", result, [](const Metric& metric) { return metric.route; }, out);
  add_figure_notes(
      "Note", result, [](const Metric& metric) { return metric.caveat; }, out);
  add_figure_notes(
      "Skipped", result, [](const Metric& metric) { return metric.reason; }, out);
  const auto peak_of = [](const Metric& metric) {
    return metric.limit ? std::optional(quantity_text(metric.limit, metric.unit, metric.name))
                        : std::nullopt;
  };
  if (detail == Detail::verbose) add_figure_notes("Peak", result, peak_of, out);
}

}  // namespace

Results results_of(const Report& report) {
  Results results;
  for (const Result& result : report.results) results.push_back(&result);
  return results;
}

Results in_reading_order(const Report& report, Results results) {
  std::ranges::stable_sort(results, {}, [&](const Result* result) {
    const Device& device = device_of(report, result->device);
    const bool is_gpu = device.type == DeviceType::gpu;
    return std::pair(!is_gpu, is_gpu ? device.same_as.value_or(device.id) : DeviceId());
  });
  return results;
}

std::vector<Column> outcome_columns(std::vector<Column> others) {
  others.insert(others.begin(),
                {{"Id", Column::left}, {"Device", Column::shrinking}, {"Result", Column::left}});
  return others;
}

Row outcome_row(const Report& report, const Result& result) {
  return {{to_string(result.device)}, {short_name(report, result.device)}, outcome_cell(result)};
}

std::string speedup_text(const Report& report, const Result& result) {
  // A CPU's time differs more from one command to the next than within one.
  constexpr double kMinUncertainty = 0.05;
  double noise = relative_spread(result.seconds);
  for (const Result& rival : report.results) {
    if (rival.workload == result.workload && rival.device == result.speedup->against)
      noise = std::hypot(noise, relative_spread(rival.seconds));
  }
  return rounded_ratio_text(result.speedup->value, std::max(kMinUncertainty, 2 * noise));
}

void add_times_table(const Report& report, const Results& results, Detail detail, Spread spread,
                     Blocks& out) {
  std::vector<Column> columns = {{"Time"}, {throughput_title(results)}, {"Speedup"}};
  if (spread == Spread::shown) columns.insert(columns.begin() + 1, {"Spread"});
  std::vector<Row> rows;
  for (const Result* result : results) {
    const Timing seconds = result->status == Outcome::pass ? result->seconds : Timing{};
    Row& row = rows.emplace_back(outcome_row(report, *result));
    row.push_back({duration_text(seconds.total)});
    if (spread == Spread::shown) row.push_back({spread_text(seconds)});
    row.push_back(throughput_cell(*result));
    row.push_back({!result->speedup            ? kUnknown
                   : detail == Detail::verbose ? ratio_text(result->speedup->value)
                                               : speedup_text(report, *result)});
  }
  out.table(outcome_columns(columns), rows);
}

void add_partitions_table(const Report& report, const Results& results,
                          const MultiDeviceResult* combined, Blocks& out) {
  std::vector<Row> rows;
  double sum_alone = 0;
  for (const Result* result : results) {
    if (!result->requested && result->status == Outcome::skipped) continue;
    const auto& share = result->share;
    Row& row = rows.emplace_back(outcome_row(report, *result));
    row.push_back({share ? fmt::format("{:.1f}%", 100 * share->fraction) : kUnknown});
    row.push_back(throughput_cell(*result));
    row.push_back({share ? with_prefix(share->throughput_alone) : kUnknown});
    sum_alone += share ? share->throughput_alone : 0;
  }
  if (combined != nullptr) {
    rows.push_back({{},
                    {"together, in " + duration_text(combined->seconds.total), Tone::strong},
                    {},
                    {},
                    {with_prefix(combined->throughput.value), Tone::strong},
                    {with_prefix(sum_alone)}});
  }
  out.table(outcome_columns({{"Share"}, {throughput_title(results)}, {"Alone"}}), rows);
}

void add_figures_table(const Results& results, Blocks& out) {
  std::vector<Column> columns;
  std::vector<Row> rows;
  for (const Result* result : results) {
    if (result->figures.empty()) continue;
    columns = {{"Id", Column::left}};
    Row& row = rows.emplace_back(Row{{to_string(result->device)}});
    for (const Metric& metric : result->figures) {
      columns.push_back({metric_label(*result, metric)});
      row.push_back({quantity_text(metric.value, metric.unit, metric.name)});
    }
  }
  out.table(columns, rows);
}

bool is_microbenchmark(const Results& results) {
  return workloads::workload_named(results.front()->workload).throughput_label.empty() &&
         std::ranges::none_of(results, [](const Result* result) {
           return result->seconds.total || (result->throughput && result->figures.empty());
         });
}

void add_values_table(const Result& result, Blocks& out) {
  std::vector<Column> columns;
  std::vector<Row> rows(result.values.size());
  for (const auto& column : workloads::workload_named(result.workload).value_table(result.values)) {
    columns.push_back(columns.empty() ? Column{column.title, Column::left} : Column{column.title});
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i].push_back({column.cells.at(i), column.is_uncertainty ? Tone::faint : Tone::plain});
  }
  out.table(columns, rows);
}

void add_microbenchmark_table(const Report& report, const Results& results, Detail detail,
                              Blocks& out) {
  const std::size_t lead = outcome_columns({}).size();
  std::vector<Row> rows;
  bool has_peaks = false;
  for (const Result* result : results) {
    rows.push_back(outcome_row(report, *result));
    if (result->status == Outcome::skipped) continue;
    for (const Metric& metric : result->figures) {
      Row& row = rows.back().size() == lead ? rows.back() : rows.emplace_back(lead);
      row.push_back({metric_label(*result, metric)});
      row.push_back({quantity_text(metric.value, metric.unit, metric.name)});
      if (metric.share_of_limit)
        row.push_back({fmt::format("{:.0f}%", 100 * *metric.share_of_limit)});
      has_peaks = has_peaks || metric.share_of_limit;
    }
  }
  std::vector<Column> columns = {{"", Column::left}, {"Measured"}};
  if (has_peaks) columns.push_back({"% of peak"});
  out.table(outcome_columns(columns), rows, lead);
  for (const Result* result : results) add_microbenchmark_notes(*result, detail, out);
}

}  // namespace gpucheck::render
