// The charts that give an overview of a whole report.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "names.hpp"
#include "result_tables.hpp"
#include "screens.hpp"

namespace gpucheck::render {
namespace {

// What fits beside a value on a phone.
constexpr std::size_t kMaxLabelWidth = 30;

void add_speedup_chart(const Report& report, Blocks& out) {
  std::vector<Bar> bars;
  double max = 0;
  for (const Result* result : in_reading_order(report, results_of(report))) {
    if (result->workload != workloads::primary().name || !result->speedup) continue;
    const double speedup = result->speedup->value;
    max = std::max(max, speedup);
    bars.push_back({shortened(id_and_name(report, result->device), kMaxLabelWidth),
                    speedup_text(report, *result), speedup,
                    device_of(report, result->device).type == DeviceType::gpu ? 0 : 1});
  }
  if (!(max > 0)) return;
  for (Bar& bar : bars) bar.fraction /= max;
  out.add(BarChart{
      "Speedup",
      fmt::format("{}, against the fastest code on this CPU.", workloads::primary().description),
      bars});
}

void add_peaks_chart(const Report& report, const Device& device, Blocks& out) {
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
  if (bars.empty()) return;
  out.add(BarChart{
      "% of peak",
      id_and_name(report, device.id) +
          ": arithmetic, memory and transfers, against what the hardware could do in theory.",
      bars});
}

}  // namespace

void add_load_chart(const Report& report, DeviceId device, std::span<const TraceSample> samples,
                    Blocks& out) {
  std::vector<Curve> curves = {{"load, %", 0}, {"temperature, °C", 1}};
  double end = 0;
  for (const TraceSample& sample : samples) {
    if (sample.load_percent)
      curves[0].points.push_back({sample.elapsed_seconds, *sample.load_percent});
    if (sample.temperature_celsius)
      curves[1].points.push_back({sample.elapsed_seconds, *sample.temperature_celsius});
    end = std::max(end, sample.elapsed_seconds);
  }
  if (!(end > 0.01 && end < 1e9) || curves[0].points.size() + curves[1].points.size() < 2) return;
  Axis across{0, end, false, {}, [](double seconds) { return fmt::format("{:g} s", seconds); }};
  double step = std::pow(10, std::floor(std::log10(end / 2)));
  step *= end / step > 10 ? 5 : end / step > 5 ? 2 : 1;
  for (int tick = 0; tick * step <= end; ++tick) across.ticks.push_back(tick * step);
  const Axis up{
      0, 100, false, {0, 25, 50, 75, 100}, [](double value) { return fmt::format("{:g}", value); }};
  out.add(LineChart{"Load over time", id_and_name(report, device) + ", while gpucheck ran.", curves,
                    across, up});
}

void add_result_charts(const Report& report, Blocks& out) {
  add_speedup_chart(report, out);
  for (const Device& device : report.devices) add_peaks_chart(report, device, out);
}

}  // namespace gpucheck::render
