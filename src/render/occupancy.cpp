// The screen of `occupancy`.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "findings.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/render/text.hpp"
#include "layout.hpp"
#include "names.hpp"
#include "sensor_text.hpp"
#include "units.hpp"
#include "verdicts.hpp"

namespace gpucheck::render {
namespace {

std::string share_text(unsigned warps, unsigned most) {
  return fmt::format("{:.0f}%", 100.0 * warps / most);
}

std::string whole_text(std::optional<unsigned> value) {
  return value ? std::to_string(*value) : kUnknown;
}

std::string improvement_text(const Improvement& step, bool is_last, unsigned most) {
  const std::string change = step.change == "group_size" ? fmt::format("groups of {}", step.value)
                             : step.change == "local_memory"
                                 ? fmt::format("{} bytes of local memory", step.value)
                                 : fmt::format("{} {}", step.value, spaced(step.change));
  if (step.needs_others && !is_last) return change + ", together with";
  return fmt::format("{} would give {} warps ({})", change, step.warps,
                     share_text(step.warps, most));
}

std::string kernel_text(const KernelOccupancy& kernel, const Style& style) {
  std::string text = kernel.name ? labelled("Kernel", *kernel.name, style) : "";
  text += labelled(
      "Needs",
      fmt::format(
          "groups of {}, {} registers an item, {} bytes of local memory{}", kernel.group_size,
          kernel.registers ? whole_text(kernel.registers) : "unknown",
          whole_text(kernel.local_memory_bytes),
          kernel.spilled_bytes ? fmt::format(", {} bytes spilled", *kernel.spilled_bytes) : ""),
      style);
  if (!kernel.occupancy) return text + labelled("Resident", "unknown", style);
  const Occupancy& fit = *kernel.occupancy;
  text += labelled(
      "Resident",
      fmt::format("{}, {} of {} warps ({}), limited by {}", counted(fit.groups, "group"), fit.warps,
                  fit.max_warps, share_text(fit.warps, fit.max_warps), spaced(fit.limited_by)),
      style);
  const char* label = "To raise it";
  for (const Improvement& step : fit.improvements)
    text +=
        labelled(std::exchange(label, ""),
                 improvement_text(step, &step == &fit.improvements.back(), fit.max_warps), style);
  return text;
}

std::string group_sizes_table(const Report& report, const Style& style) {
  std::vector<Row> rows;
  for (const KernelOccupancy& kernel : report.kernels) {
    const auto& fit = kernel.occupancy;
    rows.push_back({{std::to_string(kernel.group_size)},
                    {whole_text(kernel.registers)},
                    {fit ? share_text(fit->warps, fit->max_warps) : kUnknown},
                    {fit ? spaced(fit->limited_by) : kUnknown},
                    {figure_text(kernel.achieved_percent, "{:.0f}%")},
                    {with_prefix(kernel.steps_per_second)}});
  }
  return wrapped("", "The Monte Carlo kernel at each group size", style, Tone::strong) +
         table({{"Group size"},
                {"Registers"},
                {"Predicted"},
                {"Limited by", Column::left},
                {"Achieved"},
                {"Steps/s"}},
               rows, style);
}

std::string parallelism_table(const std::vector<ParallelismSample>& samples, const Style& style) {
  if (samples.empty()) return {};
  std::vector<Column> columns = {{"Items a unit"}, {"Occupancy"}};
  std::vector<Row> rows;
  double best = 0;
  const ParallelismSample* best_sparse = samples.data();
  for (const ParallelismSample& sample : samples) {
    if (sample.chains == 1)
      rows.push_back({{std::to_string(sample.items_per_unit)},
                      {figure_text(sample.occupancy_percent, "{:.0f}%")}});
    rows.back().push_back({with_prefix(sample.operations_per_second)});
    best = std::max(best, sample.operations_per_second);
    if (rows.size() > 1) continue;
    columns.push_back({counted(sample.chains, "chain")});
    if (sample.operations_per_second > best_sparse->operations_per_second) best_sparse = &sample;
  }
  const std::string conclusion = fmt::format(
      "With {} items a unit, one chain reaches {:.0f}% of the best speed, and {} {:.0f}%.",
      samples[0].items_per_unit, 100 * samples[0].operations_per_second / best,
      counted(best_sparse->chains, "chain"), 100 * best_sparse->operations_per_second / best);
  return wrapped("", "Operations a second, by independent chains of multiply-adds in each item",
                 style, Tone::strong) +
         table(columns, rows, style) + wrapped("  ", conclusion, style);
}

}  // namespace

std::string occupancy_text(const Report& report, const Style& style) {
  std::vector<std::string> sections = {headline(report, style)};
  const bool is_study = !report.results.empty() || report.command == "report";
  if (!is_study || report.kernels.empty()) {
    for (const KernelOccupancy& kernel : report.kernels)
      sections.push_back(kernel_text(kernel, style));
  } else {
    sections.push_back(group_sizes_table(report, style));
    sections.push_back(parallelism_table(report.parallelism, style));
  }
  sections.push_back(findings_text(report, style));
  return stacked(sections);
}

std::string verdict_of_occupancy(const Report& report) {
  if (report.kernels.empty()) return "The device takes no group of 32 or more.";
  if (!report.results.empty()) {
    const auto best = std::max_element(report.kernels.begin(), report.kernels.end(),
                                       [](const auto& one, const auto& other) {
                                         return one.steps_per_second < other.steps_per_second;
                                       });
    return around_name("", device_of(report, report.results[0].device),
                       fmt::format(" is fastest with groups of {}.", best->group_size));
  }
  const KernelOccupancy& kernel = report.kernels[0];
  const std::string where = shortened(kernel.architecture.value_or("an unknown architecture"), 24);
  if (report.kernels.size() > 1)
    return fmt::format("{} on {}.", counted(report.kernels.size(), "kernel"), where);
  if (!kernel.occupancy) return fmt::format("Occupancy is unknown on {}.", where);
  const Occupancy& fit = *kernel.occupancy;
  if (fit.groups == 0)
    return fmt::format("It cannot be launched on {}: too much {}.", where,
                       fit.limited_by == "registers" ? "register use" : "local memory");
  return fmt::format("{:.0f}% occupancy on {}, limited by {}.", fit.percent(), where,
                     spaced(fit.limited_by));
}

}  // namespace gpucheck::render
