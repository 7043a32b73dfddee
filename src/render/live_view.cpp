#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/text.hpp"
#include "screens/readings.hpp"
#include "writers/writers.hpp"

namespace gpucheck::render {
namespace {

using Lines = std::vector<std::string>;

struct Meter {
  const char* label;
  Reading GpuReadings::*reading;
  std::optional<double> full;
  std::string text;
};

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

std::vector<std::optional<double>> past_of(const History& history, const GpuReadings& gpu,
                                           const Meter& meter, std::size_t count) {
  std::vector<std::optional<double>> values(count);
  auto sample = history.rbegin();
  for (auto value = values.rbegin(); value != values.rend() && sample != history.rend();
       ++value, ++sample) {
    for (const GpuReadings& then : *sample) {
      if (then.pci_address == gpu.pci_address) *value = (then.*meter.reading).value;
    }
  }
  return values;
}

std::string meter_line(const History& history, const GpuReadings& gpu, const Meter& meter,
                       const Style& style) {
  constexpr std::size_t kTextWidth = 30;
  constexpr std::array kLevels = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const Reading& reading = gpu.*meter.reading;
  if (!reading.value) {
    return paint(shortened(fmt::format("  {:<7}unknown: {}", meter.label, reading.reason),
                           style.columns - 1),
                 Tone::faint, style);
  }
  const std::string text = fmt::format("  {:<7}{:<20} ", meter.label, meter.text);
  if (style.columns < kTextWidth + 10) return shortened(text, style.columns - 1);

  const std::size_t room = style.columns - kTextWidth - 3;
  const std::size_t bar = std::min<std::size_t>(room / 3 + 1, 24);
  const auto past = past_of(history, gpu, meter, room - bar);
  // Without a known limit there is no bar, and the past is drawn against its own peak.
  const double full =
      std::max(meter.full.value_or(std::ranges::max_element(past)->value_or(0)), 1e-9);
  const auto share = [&](double value, std::size_t steps) {
    return static_cast<std::size_t>(
        std::round(std::clamp(value / full, 0.0, 1.0) * static_cast<double>(steps)));
  };
  const std::size_t filled = share(*reading.value, bar);
  std::string line = text +
                     (meter.full ? paint(repeated("█", filled), Tone::good, style) +
                                       paint(repeated("░", bar - filled), Tone::faint, style)
                                 : std::string(bar, ' ')) +
                     "  ";
  for (const auto& value : past)
    line += value ? kLevels.at(share(*value, kLevels.size() - 1)) : " ";
  return line;
}

std::string details_line(const GpuReadings& gpu) {
  std::vector<std::string> parts = {
      figure_text(gpu.memory_clock_hz.value, "memory {:.0f} MHz", 1e6),
      gpu.fan_rpm.value ? figure_text(gpu.fan_rpm.value, "fan {:.0f} rpm")
                        : figure_text(gpu.fan_percent.value, "fan {:.0f}%"),
      figure_text(gpu.encoder_percent.value, "enc {:.0f}%"),
      figure_text(gpu.decoder_percent.value, "dec {:.0f}%")};
  if (gpu.pcie_generation.value && gpu.pcie_lanes.value) {
    parts.push_back(
        fmt::format("PCIe {:.0f} x{:.0f}", *gpu.pcie_generation.value, *gpu.pcie_lanes.value));
  }
  if (gpu.ecc_corrected_errors.value && gpu.ecc_uncorrected_errors.value) {
    parts.push_back(fmt::format(
        "ECC errors {:.0f}", *gpu.ecc_corrected_errors.value + *gpu.ecc_uncorrected_errors.value));
  }
  std::erase(parts, kUnknown);
  return fmt::format("  {}", fmt::join(parts, ", "));
}

Lines card_lines(const History& history, const GpuReadings& gpu, std::size_t room,
                 const Style& style) {
  const auto of = [](const std::string& value, const std::string& limit) {
    return limit == kUnknown ? value : value + " / " + limit;
  };
  const std::array<Meter, 5> meters = {{
      {"Load", &GpuReadings::load_percent, 100, figure_text(gpu.load_percent.value, "{:.0f}%")},
      {"Memory", &GpuReadings::memory_used_bytes, gpu.memory_total_bytes.value,
       of(memory_text(gpu.memory_used_bytes.value), memory_text(gpu.memory_total_bytes.value))},
      {"Clock", &GpuReadings::core_clock_hz, gpu.max_core_clock_hz.value,
       figure_text(gpu.core_clock_hz.value, "{:.0f} MHz", 1e6)},
      {"Power", &GpuReadings::power_watts, gpu.power_limit_watts.value,
       of(figure_text(gpu.power_watts.value, "{:.0f} W"),
          figure_text(gpu.power_limit_watts.value, "{:.0f} W"))},
      {"Temp", &GpuReadings::temperature_celsius, 100,
       figure_text(gpu.temperature_celsius.value, "{:.0f} °C")},
  }};
  const bool is_throttled = gpu.throttle_reasons && !gpu.throttle_reasons->empty();
  const std::string title =
      fmt::format("{}  {}  {}", gpu.name, gpu.pci_address, throttle_text(gpu).value_or(""));
  Lines lines = {paint(shortened(trimmed(title), style.columns - 1),
                       is_throttled ? Tone::caution : Tone::strong, style)};
  if (gpu.state != GpuState::active) {
    lines.push_back(paint("  " + brief_readings(gpu),
                          gpu.state == GpuState::lost ? Tone::bad : Tone::faint, style));
    return lines;
  }
  for (const Meter& meter : meters) lines.push_back(meter_line(history, gpu, meter, style));
  lines.push_back(shortened(details_line(gpu), style.columns - 1));
  if (const auto engine = ungraphed_engine(gpu)) {
    for (const std::string& line : split(wrapped("  ", task_manager_text(*engine), style), "\n"))
      lines.push_back(shortened(line, style.columns - 1));
  }

  std::vector<ProcessUse> uses = gpu.processes.value_or(std::vector<ProcessUse>());
  std::ranges::stable_sort(uses, [](const ProcessUse& one, const ProcessUse& other) {
    return std::pair(one.load_percent, one.memory_bytes) >
           std::pair(other.load_percent, other.memory_bytes);
  });
  constexpr const char* kRow = "  {:>8}  {:<16} {:>5} {:>9} {:>5} {:>5}";
  if (!uses.empty() && room > lines.size() + 1) {
    lines.push_back(
        paint(shortened(fmt::format(kRow, "PID", "Process", "Load", "Memory", "Enc", "Dec"),
                        style.columns - 1),
              Tone::faint, style));
    for (const ProcessUse& use : uses) {
      lines.push_back(shortened(
          fmt::format(kRow, use.pid, shortened(use.name.value_or(kUnknown), 16),
                      figure_text(use.load_percent, "{:.0f}%"), memory_text(use.memory_bytes),
                      figure_text(use.encoder_percent, "{:.0f}%"),
                      figure_text(use.decoder_percent, "{:.0f}%")),
          style.columns - 1));
    }
  }
  lines.resize(std::min(lines.size(), room));
  return lines;
}

}  // namespace

std::string live_view(const History& history, std::size_t rows, const Style& style) {
  const std::vector<GpuReadings>& gpus = history.back();
  // Every GPU gets an equal share of the rows, the most telling lines first.
  const std::size_t usable = std::max<std::size_t>(rows, 3) - 2;
  const std::size_t share = usable / std::max<std::size_t>(gpus.size(), 1);
  Lines lines;
  for (const GpuReadings& gpu : gpus) {
    if (share < 2) {
      lines.push_back(shortened(gpu.pci_address + ' ' + brief_readings(gpu), style.columns - 1));
      continue;
    }
    const bool has_gap = share > 4;
    for (std::string& line : card_lines(history, gpu, share - (has_gap ? 1 : 0), style))
      lines.push_back(std::move(line));
    if (has_gap) lines.emplace_back();
  }
  lines.resize(std::min(lines.size(), usable));
  return fmt::format("{}\n{}\n", fmt::join(lines, "\n"),
                     paint(shortened("q quits", style.columns - 1), Tone::faint, style));
}

std::string progress_line(std::string_view activity, std::optional<double> fraction,
                          std::size_t tick, std::size_t columns) {
  constexpr std::size_t kBarWidth = 24;
  constexpr std::string_view kSpinner = "|/-\\";
  std::string meter(1, kSpinner[tick % kSpinner.size()]);
  if (fraction) {
    const double done = std::clamp(*fraction, 0.0, 1.0);
    const std::string filled(static_cast<std::size_t>(done * kBarWidth), '#');
    meter = fmt::format("[{:<{}}] {:3}%", filled, kBarWidth, static_cast<int>(done * 100));
  }
  std::vector<std::string> lines = split(fmt::format("{} {}", meter, activity), "\n");
  for (std::string& line : lines) line = shortened(line, std::max<std::size_t>(columns, 1) - 1);
  return joined(lines, "\n");
}

}  // namespace gpucheck::render
