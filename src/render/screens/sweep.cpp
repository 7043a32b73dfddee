// The screen of `sweep`.

#include "../sweep_text.hpp"

#include <fmt/format.h>

#include "../verdicts.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/text.hpp"
#include "names.hpp"
#include "result_tables.hpp"

namespace gpucheck::render {
namespace {

using Points = std::span<const SweepPoint>;

std::string sizes_table(const Result& result, Points host, const Style& style) {
  const bool is_host = result.device == kHostId;
  std::vector<Column> columns = {
      {title_case(workloads::workload_named(result.workload).size_unit) + 's'},
      {"Host"},
      {"Threads"}};
  if (!is_host)
    columns.insert(columns.end(), {{"Upload"}, {"Kernel"}, {"Download"}, {"Total"}, {"Speedup"}});
  std::vector<Row> rows;
  for (const SweepPoint& point : result.points) {
    Row& row = rows.emplace_back(Row{{count_text(point.size)}, {kUnknown}, {kUnknown}});
    Cell speedup{kUnknown};
    if (const SweepPoint* rival = point_at(host, point.size)) {
      row[1] = {duration_text(rival->total_seconds)};
      row[2] = {std::to_string(rival->threads.value_or(1)), Tone::faint};
      const double ratio = rival->total_seconds / point.total_seconds;
      speedup = {ratio_text(ratio), ratio > 1 ? Tone::good : Tone::plain};
    }
    if (is_host) continue;
    for (const auto seconds : {point.upload_seconds, std::optional(point.kernel_seconds),
                               point.download_seconds, std::optional(point.total_seconds)})
      row.push_back({duration_text(seconds)});
    row.push_back(speedup);
  }
  return table(columns, rows, style);
}

std::string conclusions(const Result& result, Points host, const Style& style) {
  if (!result.break_even || host.empty()) return {};
  const auto verdict = [&](std::optional<std::uint64_t> size) {
    if (!size)
      return "no break-even up to " +
             size_text(result, std::min(result.points.back().size, host.back().size));
    if (*size == result.points.front().size)
      return fmt::format("faster than the host at every size, from {}", size_text(result, *size));
    return "faster than the host from about " + size_text(result, *size);
  };
  const SweepPoint& last = result.points.back();
  const double transfers = last.transfer_seconds();
  const bool is_transfer = result.break_even->dominated_by == "transfer";
  return wrapped("  With transfers   ", verdict(result.break_even->with_transfers), style) +
         wrapped("  Data on device   ", verdict(result.break_even->on_device), style) +
         wrapped("  Largest cost     ",
                 fmt::format("{}: {:.0f}% of the time at {}",
                             is_transfer ? "the transfers" : "the kernel",
                             100 * (is_transfer ? transfers : last.kernel_seconds) /
                                 (transfers + last.kernel_seconds),
                             size_text(result, last.size)),
                 style);
}

}  // namespace

std::string size_text(const Result& result, std::uint64_t size) {
  return fmt::format("{} {}{}", count_text(size),
                     workloads::workload_named(result.workload).size_unit, size == 1 ? "" : "s");
}

Points host_points(const Report& report) {
  for (const Result& result : report.results) {
    if (result.device == kHostId && !result.points.empty()) return result.points;
  }
  return {};
}

std::vector<Curve> sweep_curves(const Result& result, Points host) {
  const auto curve = [](const char* name, char mark, Tone tone, Points points,
                        double SweepPoint::*time) {
    Curve line{name, mark, tone};
    for (const SweepPoint& point : points)
      line.points.push_back({static_cast<double>(point.size), point.*time});
    return line;
  };
  const Points own = result.device == kHostId ? Points() : Points(result.points);
  return {curve("kernel alone", '.', Tone::good, own, &SweepPoint::kernel_seconds),
          curve("with transfers", '#', Tone::good, own, &SweepPoint::total_seconds),
          curve("host", 'o', Tone::caution, host, &SweepPoint::total_seconds)};
}

std::string size_tick(double size) { return without_zero_decimals(with_prefix(size)); }
std::string time_tick(double seconds) { return without_zero_decimals(duration_text(seconds)); }

std::string sweep_text(const Report& report, const Style& style) {
  const Points host = host_points(report);
  std::vector<std::string> sections = {headline(report, style)};
  for (const Result* result : in_reading_order(report, report.results)) {
    const bool is_in_other_tables = result->device == kHostId && report.results.size() > 1;
    if (result->points.empty() || is_in_other_tables) continue;
    sections.push_back(wrapped("",
                               fmt::format("{} on {} {}", result->workload, result->device,
                                           short_name(device_of(report, result->device))),
                               style, Tone::strong) +
                       sizes_table(*result, host, style));
    if (!style.is_html)  // a page has a chart of its own
      sections.push_back(log_log_plot(sweep_curves(*result, host), size_tick, time_tick, style));
    sections.push_back(conclusions(*result, host, style));
  }
  sections.push_back(findings_text(report, style));
  return stacked(sections);
}

std::string verdict_of_sweep(const Report& report) {
  for (const Result* result : in_reading_order(report, report.results)) {
    if (!result->break_even) continue;
    const Device& device = device_of(report, result->device);
    if (device.type != DeviceType::gpu) break;
    if (const auto size = result->break_even->with_transfers)
      return around_name("", device, fmt::format(" pays off from {}.", size_text(*result, *size)));
    if (const auto size = result->break_even->on_device)
      return around_name(
          "", device,
          fmt::format(" pays off only without transfers, from {}.", size_text(*result, *size)));
    return around_name("", device, " does not pay off at these sizes.");
  }
  return verdict_of_pass(report);
}

}  // namespace gpucheck::render
