// The screen of `occupancy`.

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "../layout.hpp"
#include "../verdicts.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/text.hpp"
#include "names.hpp"
#include "readings.hpp"

namespace gpucheck::render {
namespace {

std::string share_text(unsigned warps, unsigned most) {
  return fmt::format("{:.0f}%", 100.0 * warps / most);
}

std::string whole_text(std::optional<unsigned> value) {
  return value ? std::to_string(*value) : kUnknown;
}

// CUDA's "local memory" is something else: the stack.
struct Words {
  const char *group, *item, *local_memory, *size_title, *items_title;
};

Words words_of(const KernelOccupancy& kernel) {
  return kernel.api == Api::cuda
             ? Words{"block", "a thread", "shared memory", "Block size", "Threads a unit"}
             : Words{"group", "an item", "local memory", "Group size", "Items a unit"};
}

std::string limit_text(const KernelOccupancy& kernel) {
  const std::string& limit = kernel.occupancy->limited_by;
  if (limit == "groups") return words_of(kernel).group + std::string("s");
  return limit == "local_memory" ? words_of(kernel).local_memory : spaced(limit);
}

std::string improvement_text(const Improvement& step, bool is_last, unsigned most,
                             const Words& words) {
  const std::string change = step.change == "group_size"
                                 ? fmt::format("{}s of {}", words.group, step.value)
                             : step.change == "local_memory"
                                 ? fmt::format("{} bytes of {}", step.value, words.local_memory)
                                 : fmt::format("{} {}", step.value, spaced(step.change));
  if (step.needs_others && !is_last) return change + ", together with";
  return fmt::format("{} would give {} warps ({})", change, step.warps,
                     share_text(step.warps, most));
}

std::string kernel_text(const KernelOccupancy& kernel, const Style& style) {
  std::string text = kernel.name ? labelled("Kernel", *kernel.name, style) : "";
  const Words words = words_of(kernel);
  std::string needs =
      fmt::format("{}s of {}, {} registers {}, {} bytes of {}", words.group, kernel.group_size,
                  kernel.registers ? whole_text(kernel.registers) : "unknown", words.item,
                  whole_text(kernel.local_memory_bytes), words.local_memory);
  if (kernel.dynamic_local_memory_bytes)
    needs += fmt::format(" ({} given at launch)", *kernel.dynamic_local_memory_bytes);
  if (kernel.stack_bytes > 0U)
    needs += fmt::format(", a stack frame of {} bytes", *kernel.stack_bytes);
  if (kernel.spilled_bytes) needs += fmt::format(", {} bytes spilled", *kernel.spilled_bytes);
  text += labelled("Needs", needs, style);
  if (kernel.group_size_assumed)
    text += labelled(
        "Assumed",
        fmt::format("that {0} size; give the one that you launch with --{0}-size", words.group),
        style);
  if (!kernel.occupancy) return text + labelled("Resident", "unknown", style);
  const Occupancy& fit = *kernel.occupancy;
  text +=
      labelled("Resident",
               fmt::format("{}, {} of {} warps ({}){}", counted(fit.groups, words.group), fit.warps,
                           fit.max_warps, share_text(fit.warps, fit.max_warps),
                           fit.warps == fit.max_warps ? "" : ", limited by " + limit_text(kernel)),
               style);
  for (const auto& [label, steps] :
       {std::pair("To raise it", &fit.improvements), {"Further", &fit.furthest}}) {
    for (const Improvement& step : *steps)
      text +=
          labelled(&step == steps->data() ? label : "",
                   improvement_text(step, &step == &steps->back(), fit.max_warps, words), style);
  }
  constexpr unsigned kDefaultMinGroup = 128;
  if (kernel.group_size < kDefaultMinGroup &&
      kernel.max_group_size.value_or(UINT_MAX) >= kDefaultMinGroup &&
      kernel.architecture.value_or("").starts_with("sm_"))
    text += labelled("Also try",
                     fmt::format("{0}s of 128 or 256: starting many small {0}s can hold a short "
                                 "kernel back, even at full occupancy",
                                 words.group),
                     style);
  return text;
}

std::string group_sizes_table(const OccupancyPayload& payload, const Words& words,
                              const Style& style) {
  std::vector<Row> rows;
  for (const KernelOccupancy& kernel : payload.kernels) {
    const auto& fit = kernel.occupancy;
    rows.push_back({{std::to_string(kernel.group_size)},
                    {whole_text(kernel.registers)},
                    {fit ? share_text(fit->warps, fit->max_warps) : kUnknown},
                    {fit ? limit_text(kernel) : kUnknown},
                    {figure_text(kernel.achieved_percent, "{:.0f}%")},
                    {with_prefix(kernel.steps_per_second)}});
  }
  return wrapped("", fmt::format("The Monte Carlo kernel at each {} size", words.group), style,
                 Tone::strong) +
         table({{words.size_title},
                {"Registers"},
                {"Predicted"},
                {"Limited by", Column::left},
                {"Achieved"},
                {"Steps/s"}},
               rows, style);
}

std::string parallelism_table(const std::vector<ParallelismSample>& samples, const Words& words,
                              const Style& style) {
  if (samples.empty()) return {};
  std::vector<Column> columns = {{words.items_title}, {"Occupancy"}};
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
      "With {} {}, one chain reaches {:.0f}% of the best speed, and {} {:.0f}%.",
      samples[0].items_per_unit, lower_case(words.items_title),
      100 * samples[0].operations_per_second / best, counted(best_sparse->chains, "chain"),
      100 * best_sparse->operations_per_second / best);
  return wrapped("", fmt::format("FLOPS, by independent chains of multiply-adds in {}", words.item),
                 style, Tone::strong) +
         table(columns, rows, style) + wrapped("  ", conclusion, style);
}

}  // namespace

std::string occupancy_text(const Report& report, const OccupancyPayload& payload, bool is_study,
                           const Style& style) {
  std::vector<std::string> sections = {headline(report, style)};
  if (!is_study || payload.kernels.empty()) {
    for (const KernelOccupancy& kernel : payload.kernels)
      sections.push_back(kernel_text(kernel, style));
  } else {
    const Words words = words_of(payload.kernels[0]);
    sections.push_back(group_sizes_table(payload, words, style));
    sections.push_back(parallelism_table(payload.parallelism, words, style));
  }
  sections.push_back(findings_text(report, style));
  return stacked(sections);
}

std::string verdict_of_occupancy(const Report& report, const OccupancyPayload& payload) {
  if (payload.kernels.empty()) return "The device takes no group of 32 or more.";
  if (!report.results.empty()) {
    const auto best =
        std::ranges::max_element(payload.kernels, [](const auto& one, const auto& other) {
          return one.steps_per_second < other.steps_per_second;
        });
    return around_name(
        "", device_of(report, report.results[0].device),
        fmt::format(" is fastest with {}s of {}.", words_of(*best).group, best->group_size));
  }
  const KernelOccupancy& kernel = payload.kernels[0];
  const std::string where = shortened(kernel.architecture.value_or("an unknown architecture"), 24);
  if (payload.kernels.size() > 1)
    return fmt::format("{} on {}.", counted(payload.kernels.size(), "kernel"), where);
  if (!kernel.occupancy)
    return fmt::format("Occupancy is unknown on {}.", kernel.architecture ? where : "this device");
  const Occupancy& fit = *kernel.occupancy;
  if (kernel.group_size_assumed)
    return fmt::format("{:.0f}% occupancy on {}, if launched in {}s of {}.", fit.percent(), where,
                       words_of(kernel).group, kernel.group_size);
  if (fit.warps == fit.max_warps) return fmt::format("100% occupancy on {}.", where);
  return fmt::format("{:.0f}% occupancy on {}, limited by {}.", fit.percent(), where,
                     limit_text(kernel));
}

}  // namespace gpucheck::render
