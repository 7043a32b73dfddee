#include "result_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "names.hpp"
#include "units.hpp"

namespace gpucheck::render {
namespace {

std::string spread_text(const Timing& seconds) {
  if (!seconds.spread || !seconds.total) return kUnknown;
  return fmt::format("{:.1f}%", 100 * *seconds.spread / *seconds.total);
}

std::string throughput_title(const Results& results) {
  return results.front()->workload == kAsian ? "Steps/s" : "Bytes/s";
}

Cell throughput_cell(const Result& result) {
  return {result.throughput ? with_prefix(result.throughput->value) : kUnknown};
}

}  // namespace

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
    row.push_back({result->speedup ? ratio_text(result->speedup->value) : kUnknown});
  }
  return table(outcome_columns(columns), rows, style);
}

std::string shares_table(const Report& report, const Results& results, const Teamwork* teamwork,
                         const Style& style) {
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
  if (teamwork != nullptr) {
    rows.push_back({{},
                    {"together, in " + duration_text(teamwork->seconds.total), Tone::strong},
                    {},
                    {},
                    {with_prefix(teamwork->throughput.value), Tone::strong},
                    {with_prefix(sum_alone)}});
  }
  return table(outcome_columns({{"Share"}, {throughput_title(results)}, {"Alone"}}), rows, style);
}

std::string figures_table(const Results& results, const Style& style) {
  std::vector<Column> columns;
  std::vector<Row> rows;
  for (const Result* result : results) {
    if (result->figures.empty()) continue;
    columns = {{"Id", Column::left}};
    Row& row = rows.emplace_back(Row{{result->device}});
    for (const Figure& figure : result->figures) {
      columns.push_back({figure_title(figure.name)});
      row.push_back({quantity_text(figure.value, figure.unit)});
    }
  }
  return table(columns, rows, style);
}

bool is_gauge(std::string_view workload) { return workload != kAsian && workload != "matrix"; }

std::string gauge_table(const Report& report, const Results& results, const Style& style) {
  std::vector<Row> rows;
  std::string reasons;
  bool has_limits = false;
  for (const Result* result : results) {
    const std::size_t first = rows.size();
    for (const Figure& figure : result->figures) {
      Row& row = rows.emplace_back(rows.size() == first ? outcome_row(report, *result) : Row(3));
      row.push_back({figure_title(figure.name)});
      row.push_back({quantity_text(figure.value, figure.unit)});
      if (figure.share_of_limit)
        row.push_back({fmt::format("{:.0f}%", 100 * *figure.share_of_limit)});
      has_limits = has_limits || figure.share_of_limit;
      if (figure.reason)
        reasons += labelled(
            "Skipped",
            fmt::format("{} on {}: {}", figure_title(figure.name), result->device, *figure.reason),
            style);
      if (style.verbose && figure.limit)
        reasons += labelled("Limit",
                            fmt::format("{} on {}: {}", figure_title(figure.name), result->device,
                                        quantity_text(figure.limit, figure.unit)),
                            style);
    }
    if (rows.size() == first) rows.push_back(outcome_row(report, *result));
  }
  std::vector<Column> columns = {{"", Column::left}, {"Measured"}};
  if (has_limits) columns.push_back({"Of limit"});
  return table(outcome_columns(columns), rows, style) + reasons;
}

}  // namespace gpucheck::render
