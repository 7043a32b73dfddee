#include "result_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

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

// One line for the metrics that have the same thing to say.
std::string metric_notes(std::string_view label, const Result& result,
                         const std::function<std::optional<std::string>(const Metric&)>& note_of,
                         const Style& style) {
  Notes notes;
  for (const Metric& metric : result.figures) {
    if (const auto note = note_of(metric)) notes.add(*note, metric_label(result, metric));
  }
  std::string text;
  for (const auto& [note, metrics] : notes.all)
    text += labelled(label, fmt::format("{} on {}: {}", metrics, result.device, note), style);
  return text;
}

// On a phone, the columns of outcome_row() would push the figures out of sight. So each device gets
// a line, and a table of what follows those columns in its rows.
std::string tables_by_device(const std::vector<Column>& columns, const std::vector<Row>& rows,
                             const Style& style) {
  const auto lead = static_cast<std::ptrdiff_t>(outcome_columns({}).size());
  std::string text;
  for (auto row = rows.begin(); row != rows.end();) {
    text += wrapped("", fmt::format("{} {}: {}", (*row)[0].text, (*row)[1].text, (*row)[2].text),
                    style);
    std::vector<Row> figures;
    do {
      if (std::ssize(*row) > lead) figures.emplace_back(row->begin() + lead, row->end());
    } while (++row != rows.end() && row->front().text.empty());
    text += table(columns, figures, style);
  }
  return text;
}

}  // namespace

Results in_reading_order(const Report& report, std::span<const Result> results) {
  Results ordered;
  for (const Result& result : results) ordered.push_back(&result);
  // GPUs first, and those that are one card together.
  std::ranges::stable_sort(ordered, {}, [&](const Result* result) {
    const Device& device = device_of(report, result->device);
    const bool is_gpu = device.type == DeviceType::gpu;
    return std::pair(!is_gpu, is_gpu ? device.same_as.value_or(device.id) : DeviceId());
  });
  return ordered;
}

std::vector<Column> outcome_columns(std::vector<Column> others) {
  others.insert(others.begin(),
                {{"Id", Column::left}, {"Device", Column::shrinking}, {"Result", Column::left}});
  return others;
}

Row outcome_row(const Report& report, const Result& result) {
  return {{to_string(result.device)},
          {short_name(device_of(report, result.device))},
          outcome_cell(result)};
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

std::string times_table(const Report& report, const Results& results, const Style& style,
                        bool with_spread) {
  std::vector<Column> columns = {{"Time"}, {throughput_title(results)}, {"Speedup"}};
  if (with_spread) columns.insert(columns.begin() + 1, {"Spread"});
  std::vector<Row> rows;
  for (const Result* result : results) {
    const Timing seconds = result->status == Outcome::pass ? result->seconds : Timing{};
    Row& row = rows.emplace_back(outcome_row(report, *result));
    row.push_back({duration_text(seconds.total)});
    if (with_spread) row.push_back({spread_text(seconds)});
    row.push_back(throughput_cell(*result));
    row.push_back({!result->speedup ? kUnknown
                   : style.verbose  ? ratio_text(result->speedup->value)
                                    : speedup_text(report, *result)});
  }
  return table(outcome_columns(columns), rows, style);
}

std::string shares_table(const Report& report, const Results& results,
                         const MultiDeviceResult* combined, const Style& style) {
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
  return table(outcome_columns({{"Share"}, {throughput_title(results)}, {"Alone"}}), rows, style);
}

std::string metrics_table(const Results& results, const Style& style) {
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
  return table(columns, rows, style);
}

bool is_microbenchmark(const Results& results) {
  return workloads::workload_named(results.front()->workload).throughput_label.empty() &&
         std::ranges::none_of(results, [](const Result* result) {
           return result->seconds.total || (result->throughput && result->figures.empty());
         });
}

std::string values_table(const Result& result, const Style& style) {
  std::vector<Column> columns;
  std::vector<Row> rows(result.values.size());
  for (const auto& column : workloads::workload_named(result.workload).value_table(result.values)) {
    columns.push_back(columns.empty() ? Column{column.title, Column::left} : Column{column.title});
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i].push_back({column.cells.at(i), column.is_uncertainty ? Tone::faint : Tone::plain});
  }
  return columns.empty() ? "" : table(columns, rows, style);
}

std::string microbenchmark_table(const Report& report, const Results& results, const Style& style) {
  std::vector<Row> rows;
  std::string notes;
  bool has_peaks = false;
  for (const Result* result : results) {
    const std::size_t first = rows.size();
    if (result->status == Outcome::skipped) {
      rows.push_back(outcome_row(report, *result));
      if (result->reason)
        notes += labelled("Not run", fmt::format("{}: {}", result->device, *result->reason), style);
      continue;
    }
    for (const Metric& metric : result->figures) {
      Row& row = rows.emplace_back(rows.size() == first ? outcome_row(report, *result) : Row(3));
      row.push_back({metric_label(*result, metric)});
      row.push_back({quantity_text(metric.value, metric.unit, metric.name)});
      if (metric.share_of_limit)
        row.push_back({fmt::format("{:.0f}%", 100 * *metric.share_of_limit)});
      has_peaks = has_peaks || metric.share_of_limit;
    }
    if (rows.size() == first) rows.push_back(outcome_row(report, *result));
    notes += metric_notes("Route", *result, &Metric::route, style) +
             metric_notes("Note", *result, &Metric::caveat, style) +
             metric_notes("Skipped", *result, &Metric::reason, style);
    const auto peak_text = [](const Metric& metric) {
      return metric.limit ? std::optional(quantity_text(metric.limit, metric.unit, metric.name))
                          : std::nullopt;
    };
    if (style.verbose) notes += metric_notes("Peak", *result, peak_text, style);
  }
  std::vector<Column> columns = {{"", Column::left}, {"Measured"}};
  if (has_peaks) columns.push_back({"% of peak"});
  return (style.is_html ? tables_by_device(columns, rows, style)
                        : table(outcome_columns(columns), rows, style)) +
         notes;
}

}  // namespace gpucheck::render
