// The screen of `sweep`.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpucheck/model/units.hpp"
#include "names.hpp"
#include "result_tables.hpp"
#include "screens.hpp"

namespace gpucheck::render {
namespace {

using Points = std::span<const SweepPoint>;

std::string size_text(const Result& result, std::uint64_t size) {
  return fmt::format("{} {}{}", count_text(size),
                     workloads::workload_named(result.workload).size_unit, size == 1 ? "" : "s");
}

void add_sizes_table(const Result& result, Points host, Blocks& out) {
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
  out.table(columns, rows);
}

void add_break_even(const Result& result, Points host, Blocks& out) {
  if (!result.break_even || host.empty()) return;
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
  out.field("With transfers", verdict(result.break_even->with_transfers));
  out.field("Data on device", verdict(result.break_even->on_device));
  out.field("Largest cost", fmt::format("{}: {:.0f}% of the time at {}",
                                        is_transfer ? "the transfers" : "the kernel",
                                        100 * (is_transfer ? transfers : last.kernel_seconds) /
                                            (transfers + last.kernel_seconds),
                                        size_text(result, last.size)));
}

// With `is_whole`, the axis is widened to whole decades.
Axis decades_over(const std::vector<Curve>& curves, double Curve::Point::*part, bool is_whole,
                  std::string (*label)(double)) {
  constexpr double kMaxTicks = 7;
  Axis axis{INFINITY, 0, true, {}, label};
  for (const Curve& curve : curves) {
    for (const Curve::Point& point : curve.points) {
      axis.low = std::min(
          axis.low, is_whole ? std::pow(10, std::floor(std::log10(point.*part))) : point.*part);
      axis.high =
          std::max(axis.high,
                   is_whole ? std::pow(10, std::floor(std::log10(point.*part)) + 1) : point.*part);
    }
  }
  const auto first = static_cast<int>(std::ceil(std::log10(axis.low) - 1e-9));
  const auto last = static_cast<int>(std::floor(std::log10(axis.high) + 1e-9));
  for (int power = first; power <= last; power += 1 + static_cast<int>((last - first) / kMaxTicks))
    axis.ticks.push_back(std::pow(10, power));
  return axis;
}

void add_sweep_chart(const Report& report, const Result& result, Points host, Blocks& out) {
  if (result.points.size() < 2) return;
  const auto curve = [](const char* name, int series, Points points, double SweepPoint::*time) {
    Curve line{name, series};
    for (const SweepPoint& point : points)
      line.points.push_back({static_cast<double>(point.size), point.*time});
    return line;
  };
  const Points own = result.device == kHostId ? Points() : Points(result.points);
  const std::vector<Curve> curves = {curve("kernel alone", 2, own, &SweepPoint::kernel_seconds),
                                     curve("with transfers", 0, own, &SweepPoint::total_seconds),
                                     curve("host", 1, host, &SweepPoint::total_seconds)};
  std::string caption = fmt::format("{}: the time for {}, by size.",
                                    id_and_name(report, result.device), result.workload);
  if (const auto& even = result.break_even) {
    const auto from = [&](std::optional<std::uint64_t> size) {
      return size ? "from " + size_text(result, *size) : "never";
    };
    caption += fmt::format(" Faster than the host: with transfers, {}; without, {}.",
                           from(even->with_transfers), from(even->on_device));
  }
  const auto size_label = [](double size) { return without_zero_decimals(with_prefix(size)); };
  const auto time_label = [](double time) { return without_zero_decimals(duration_text(time)); };
  out.add(LineChart{"Break-even", caption, curves,
                    decades_over(curves, &Curve::Point::x, false, size_label),
                    decades_over(curves, &Curve::Point::y, true, time_label)});
}

}  // namespace

void add_sweeps(const Report& report, const Results& results, Blocks& out) {
  Points host;
  for (const Result* result : results) {
    if (result->device == kHostId && host.empty()) host = result->points;
  }
  for (const Result* result : in_reading_order(report, results)) {
    const bool is_in_other_tables = result->device == kHostId && results.size() > 1;
    if (result->points.empty() || is_in_other_tables) continue;
    out.heading(result->workload + " on " + id_and_name(report, result->device));
    add_sizes_table(*result, host, out);
    add_sweep_chart(report, *result, host, out);
    add_break_even(*result, host, out);
  }
}

std::string sweep_verdict(const Report& report) {
  for (const Result* result : in_reading_order(report, results_of(report))) {
    if (!result->break_even) continue;
    const Device& device = device_of(report, result->device);
    if (device.type != DeviceType::gpu) break;
    if (const auto size = result->break_even->with_transfers)
      return around_name("", short_name(device),
                         fmt::format(" pays off from {}.", size_text(*result, *size)));
    if (const auto size = result->break_even->on_device)
      return around_name(
          "", short_name(device),
          fmt::format(" pays off only without transfers, from {}.", size_text(*result, *size)));
    return around_name("", short_name(device), " does not pay off at these sizes.");
  }
  return results_verdict(report);
}

}  // namespace gpucheck::render
