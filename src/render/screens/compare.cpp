// The screen of `compare`.

#include <fmt/format.h>

#include <algorithm>

#include "../layout.hpp"
#include "../verdicts.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/text.hpp"
#include "names.hpp"

namespace gpucheck::render {
namespace {

std::string pairs_text(const Comparison& comparison, const Style& style) {
  if (comparison.runs.size() != 2) return {};
  std::string runs;
  for (const ComparedRun& run : comparison.runs)
    runs += wrapped(runs.empty() ? "  A  " : "  B  ",
                    fmt::format("{}: {}, {}", run.source, run.hostname, run.time), style);
  std::vector<std::string> sections = {runs};
  std::vector<std::string> titles;
  std::vector<std::vector<Row>> tables;
  for (const Pairing& pair : comparison.pairs) {
    const std::string title =
        pair.first_device == pair.second_device
            ? pair.first_device.value_or("")
            : fmt::format("A: {}; B: {}", pair.first_device.value_or("not run"),
                          pair.second_device.value_or("not run"));
    const std::size_t place = std::ranges::find(titles, title) - titles.begin();
    if (place == titles.size()) {
      titles.push_back(title);
      tables.emplace_back();
    }
    Cell remark{pair.first && pair.second && !pair.ratio ? "unlike jobs" : "", Tone::caution};
    if (pair.is_notable)
      remark = pair.ratio > 1.0 ? Cell{"faster", Tone::good} : Cell{"slower", Tone::bad};
    tables[place].push_back({{spaced(metric_title(pair.workload, pair.figure))},
                             {quantity_text(pair.first, pair.unit, pair.figure)},
                             {quantity_text(pair.second, pair.unit, pair.figure)},
                             {pair.ratio ? fmt::format("{:.2f}x", *pair.ratio) : kUnknown},
                             remark});
  }
  for (std::size_t i = 0; i < titles.size(); ++i) {
    sections.push_back(wrapped("", titles[i], style, Tone::strong) +
                       table({{"", Column::left}, {"A"}, {"B"}, {"B's speed"}, {"", Column::left}},
                             tables[i], style));
  }
  return stacked(sections);
}

std::string groups_text(const std::vector<Group>& groups, const Style& style) {
  std::vector<std::string> sections;
  for (auto first = groups.begin(); first != groups.end();) {
    std::vector<Row> rows;
    std::string jobs;
    auto group = first;
    for (; group != groups.end() && group->model == first->model; ++group) {
      const bool has_rival = std::ranges::any_of(groups, [&](const Group& other) {
        return other.workload == group->workload && other.job != group->job;
      });
      const std::string mark = has_rival ? fmt::format(" [{}]", rows.size() + 1) : "";
      if (has_rival) jobs += wrapped(' ' + mark + ' ', group->job, style);
      rows.push_back(
          {{spaced(metric_title(group->workload, group->figure)) + mark},
           {count_text(group->count)},
           {quantity_text(group->median, group->unit, group->figure)},
           {group->count == 1 ? "-"
                              : fmt::format("{:.2f} to {:.2f}", group->least / group->median,
                                            group->most / group->median)}});
    }
    sections.push_back(
        wrapped("", first->model, style, Tone::strong) +
        table({{"", Column::left}, {"Results"}, {"Median"}, {"Range"}}, rows, style) + jobs);
    first = group;
  }
  return stacked(sections);
}

// A long list would push the verdict off the screen.
std::string some_rows(const char* title, const std::vector<Column>& columns, std::vector<Row> rows,
                      const Style& style) {
  constexpr std::size_t kUsuallyShown = 30;
  if (rows.empty()) return {};
  const std::size_t hidden =
      style.verbose || style.is_html ? 0 : rows.size() - std::min(rows.size(), kUsuallyShown);
  rows.resize(rows.size() - hidden);
  return wrapped("", title, style, Tone::bad) + table(columns, rows, style) +
         (hidden > 0
              ? wrapped("  ", fmt::format("and {} more, which --verbose shows", hidden), style)
              : "");
}

}  // namespace

std::string compare_text(const Report& report, const Comparison& comparison, const Style& style) {
  std::vector<Row> slow;
  for (const Outlier& outlier : comparison.outliers) {
    slow.push_back({{outlier.hostname},
                    {to_string(outlier.device)},
                    {spaced(metric_title(outlier.workload, outlier.figure))},
                    {quantity_text(outlier.value, outlier.unit, outlier.figure)},
                    {fmt::format("{:.2f}x", outlier.ratio), Tone::bad}});
  }
  std::vector<Row> unhealthy;
  for (const HealthOutlier& outlier : comparison.health_outliers)
    unhealthy.push_back({{outlier.hostname}, {outlier.card}, {outlier.signal.detail}});
  std::vector<Row> troubled;
  std::vector<Row> alone;
  for (const ComparedRun& run : comparison.runs) {
    if (!run.was_compared && !run.has_failed && !run.lacks_gpu && comparison.pairs.empty())
      alone.push_back({{run.hostname}, {run.source}});
    if (run.has_failed || run.lacks_gpu) {
      troubled.push_back(
          {{run.hostname},
           {run.has_failed  ? run.summary
            : run.gpus == 0 ? "It has no GPU."
                            : fmt::format("It has only {}.", counted(run.gpus, "GPU"))}});
    }
  }
  return stacked(
      {headline(report, style),
       some_rows("Slower than their like",
                 {{"Node", Column::shrinking},
                  {"Id", Column::left},
                  {"Workload", Column::left},
                  {"Measured"},
                  {"Speed"}},
                 slow, style),
       some_rows("Failed, or lacking a GPU", {{"Node", Column::left}, {"Why", Column::shrinking}},
                 troubled, style),
       some_rows("Health",
                 {{"Node", Column::left}, {"Card", Column::left}, {"Signal", Column::shrinking}},
                 unhealthy, style),
       some_rows("Not compared: no speed, or none like it",
                 {{"Node", Column::left}, {"From", Column::shrinking}}, alone, style),
       comparison.runs.size() == 2 ? pairs_text(comparison, style)
                                   : groups_text(comparison.groups, style),
       findings_text(report, style)});
}

std::string verdict_of_comparison(const Comparison& comparison) {
  std::vector<std::string> troubles;
  const auto note = [&](std::size_t count, const char* one, const char* several) {
    if (count > 0) troubles.push_back(counted(count, one, several));
  };
  const auto& runs = comparison.runs;
  note(comparison.outliers.size(), "slow result", "slow results");
  note(std::ranges::count_if(runs, [](const auto& run) { return run.has_failed; }), "failed run",
       "failed runs");
  note(
      std::ranges::count_if(runs, [](const auto& run) { return run.lacks_gpu && !run.has_failed; }),
      "lacking a GPU", "lacking a GPU");
  note(comparison.health_outliers.size(), "bad health signal", "bad health signals");
  if (!troubles.empty())
    return shortened(
        fmt::format("Of {}: {}.", counted(runs.size(), "run"), fmt::join(troubles, ", ")),
        kSummaryLength);

  const std::size_t alone =
      std::ranges::count_if(runs, [](const auto& run) { return !run.was_compared; });
  std::size_t compared = 0;
  std::size_t slower = 0;
  std::size_t faster = 0;
  for (const Pairing& pair : comparison.pairs) {
    compared += pair.ratio ? 1 : 0;
    if (pair.is_notable) ++(pair.ratio > 1.0 ? faster : slower);
  }
  if (alone == runs.size())
    return fmt::format("Nothing could be compared in {}.", counted(runs.size(), "run"));
  if (runs.size() != 2 || compared == 0)
    return fmt::format("No outliers in {}{}.", counted(runs.size() - alone, "run"),
                       alone > 0 ? fmt::format("; {} more could not be compared", alone) : "");
  if (slower + faster == 0)
    return "The two runs are alike in speed, within the tolerance and their noise.";
  return fmt::format("Of {}, B is slower in {} and faster in {}.", counted(compared, "figure"),
                     slower, faster);
}

}  // namespace gpucheck::render
