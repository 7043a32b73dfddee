#include "readings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "names.hpp"

namespace gpucheck::render {

std::string figure_text(std::optional<double> value, const char* format, double divisor) {
  return value ? fmt::format(fmt::runtime(format), *value / divisor) : kUnknown;
}

std::string memory_text(std::optional<double> bytes) {
  return bytes ? bytes_text(static_cast<std::uint64_t>(std::clamp(*bytes, 0.0, 0x1p62))) : kUnknown;
}

std::optional<std::string> link_text(const Reading& generation, const Reading& lanes) {
  if (!(generation.value > 0.0 && lanes.value > 0.0)) return std::nullopt;
  return fmt::format("Gen{:.0f} x{:.0f}", *generation.value, *lanes.value);
}

std::optional<std::string> throttle_text(const GpuReadings& gpu) {
  if (!gpu.throttle_reasons) return std::nullopt;
  if (gpu.throttle_reasons->empty()) return "not throttled";
  return spaced(fmt::format("throttled ({})", fmt::join(*gpu.throttle_reasons, ", ")));
}

std::string brief_readings(const GpuReadings& gpu) {
  if (gpu.state != GpuState::active) return std::string(name_of(gpu.state));
  std::vector<std::string> parts = {
      gpu.load_percent.value ? figure_text(gpu.load_percent.value, "{:.0f}% busy") : "load unknown",
      figure_text(gpu.core_clock_hz.value, "{:.0f} MHz", 1e6),
      figure_text(gpu.power_watts.value, "{:.0f} W"),
      figure_text(gpu.temperature_celsius.value, "{:.0f} °C")};
  std::erase(parts, kUnknown);
  return joined(parts, ", ");
}

bool is_ungraphed(const std::optional<std::string>& engine) {
  return engine && lower_case(*engine) != "3d";
}

std::optional<std::string> ungraphed_engine(const GpuReadings& gpu) {
  constexpr double kNoticeablePercent = 5;
  if (!gpu.processes || gpu.processes->empty()) return std::nullopt;
  const ProcessUse& busiest =
      *std::ranges::max_element(*gpu.processes, {}, &ProcessUse::load_percent);
  return busiest.load_percent >= kNoticeablePercent && is_ungraphed(busiest.engine) ? busiest.engine
                                                                                    : std::nullopt;
}

std::string task_manager_text(const std::string& engine) {
  return fmt::format(
      "Task Manager may show 0%: it graphs only four engines, and this work runs on {0}. Under "
      "Performance, GPU, click a graph's title and choose {0}.",
      engine);
}

}  // namespace gpucheck::render
