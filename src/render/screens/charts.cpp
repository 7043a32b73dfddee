#include "../sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../escaping.hpp"
#include "../plot.hpp"
#include "../sweep_text.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "names.hpp"
#include "result_tables.hpp"

namespace gpucheck::render {
namespace {

// What fits beside a value on a phone.
constexpr std::size_t kLongestLabel = 30;

std::string captioned(const std::string& title, const std::string& note, const std::string& chart) {
  return fmt::format("<figure><figcaption><h3>{}</h3><p>{}</p></figcaption>\n{}</figure>\n",
                     markup_text(title), markup_text(note), chart);
}

std::string device_title(const Report& report, DeviceId id) {
  return to_string(id) + ' ' + short_name(device_of(report, id));
}

std::string speedup_chart(const Report& report) {
  std::vector<Bar> bars;
  double most = 0;
  for (const Result* result : in_reading_order(report, report.results)) {
    if (result->workload != workloads::primary().name || !result->speedup) continue;
    const double speedup = result->speedup->value;
    most = std::max(most, speedup);
    bars.push_back({shortened(device_title(report, result->device), kLongestLabel),
                    speedup_text(report, *result), speedup,
                    device_of(report, result->device).type == DeviceType::gpu ? 0 : 1});
  }
  if (!(most > 0)) return {};
  for (Bar& bar : bars) bar.fraction /= most;
  return captioned(
      "Speedup",
      fmt::format("{}, against the fastest code on this CPU.", workloads::primary().description),
      bar_chart("Speedup", bars));
}

std::string peaks_chart(const Report& report, const Device& device) {
  std::vector<Bar> bars;
  for (const Result& result : report.results) {
    for (const Metric& metric : result.figures) {
      if (result.device != device.id || !metric.share_of_limit) continue;
      const Bound bound =
          spec_of(metric.name, workloads::workload_named(result.workload).metrics).bound;
      bars.push_back(
          {metric_label(result, metric),
           fmt::format("{}, {:.0f}%", quantity_text(metric.value, metric.unit, metric.name),
                       100 * *metric.share_of_limit),
           *metric.share_of_limit,
           bound < Bound::memory    ? 0
           : bound == Bound::memory ? 2
                                    : 3});
    }
  }
  if (bars.empty()) return {};
  return captioned(
      "% of peak",
      device_title(report, device.id) +
          ": arithmetic, memory and transfers, against what the hardware could do in theory.",
      bar_chart("% of peak", bars));
}

Axis decades_over(const std::vector<Curve>& curves, double Curve::Point::*part, bool is_whole,
                  AxisText text) {
  constexpr double kMaxTicks = 7;
  Axis axis{INFINITY, 0, true, {}, std::move(text)};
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

std::string break_even_chart(const Report& report, const Result& result) {
  if (result.points.size() < 2 || result.device == kHostId) return {};
  std::vector<Curve> curves = sweep_curves(result, host_points(report));
  std::rotate(curves.begin(), curves.begin() + 1, curves.end());  // the host gets the CPU's colour
  std::string note = fmt::format("{}: the time for {}, by size.",
                                 device_title(report, result.device), result.workload);
  if (const auto& even = result.break_even) {
    const auto from = [&](std::optional<std::uint64_t> size) {
      return size ? "from " + size_text(result, *size) : "never";
    };
    note += fmt::format(" Faster than the host: with transfers, {}; without, {}.",
                        from(even->with_transfers), from(even->on_device));
  }
  return captioned(
      "Break-even", note,
      line_chart("Time by size", curves, decades_over(curves, &Curve::Point::x, false, size_tick),
                 decades_over(curves, &Curve::Point::y, true, time_tick)));
}

std::string load_chart(const Report& report, DeviceId device,
                       const std::vector<TraceSample>& samples) {
  std::vector<Curve> curves = {{"load, %"}, {"temperature, °C"}};
  double end = 0;
  for (const TraceSample& sample : samples) {
    if (sample.load_percent)
      curves[0].points.push_back({sample.elapsed_seconds, *sample.load_percent});
    if (sample.temperature_celsius)
      curves[1].points.push_back({sample.elapsed_seconds, *sample.temperature_celsius});
    end = std::max(end, sample.elapsed_seconds);
  }
  if (!(end > 0.01 && end < 1e9) || curves[0].points.size() + curves[1].points.size() < 2)
    return {};
  Axis across{0, end, false, {}, [](double seconds) { return fmt::format("{:g} s", seconds); }};
  double step = std::pow(10, std::floor(std::log10(end / 2)));
  step *= end / step > 10 ? 5 : end / step > 5 ? 2 : 1;
  for (int tick = 0; tick * step <= end; ++tick) across.ticks.push_back(tick * step);
  const Axis up{
      0, 100, false, {0, 25, 50, 75, 100}, [](double value) { return fmt::format("{:g}", value); }};
  return captioned("Load over time", device_title(report, device) + ", while gpucheck ran.",
                   line_chart("Load and temperature over time", curves, across, up));
}

}  // namespace

std::string charts_of(const Report& report) {
  std::string charts = speedup_chart(report);
  for (const Device& device : report.devices) charts += peaks_chart(report, device);
  for (const Result& result : report.results) charts += break_even_chart(report, result);
  if (const auto* whole = std::get_if<ReportPayload>(&report.payload)) {
    for (const Trace& trace : whole->traces)
      charts += load_chart(report, trace.device, trace.samples);
  }
  for (const Result& result : report.results) {
    if (result.stress) charts += load_chart(report, result.device, result.stress->trace);
  }
  return charts;
}

}  // namespace gpucheck::render
