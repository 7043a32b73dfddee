#include "readings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../escaping.hpp"
#include "../layout.hpp"
#include "../verdicts.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/text.hpp"
#include "names.hpp"

namespace gpucheck::render {
namespace {

std::string calls_text(const CommandUse& use, const Style& style) {
  std::string text = labelled(
      "Kernels",
      !use.kernel_launches
          ? "unknown"
          : fmt::format("{} launched on a GPU{}", count_text(*use.kernel_launches),
                        use.first_kernel_seconds
                            ? ", the first after " + duration_text(use.first_kernel_seconds)
                            : ""),
      style);
  if (!use.devices.empty()) text += labelled("Chose", joined(use.devices, ", "), style);
  if (!style.verbose) return text;
  for (const auto& [label, lines] :
       {std::pair("Loaded", &use.libraries), {"Failed", &use.failed_calls}}) {
    for (const std::string& line : *lines)
      text += labelled(&line == lines->data() ? label : "", line, style);
  }
  return text;
}

// Kernels ran most of the time, and the memory's bandwidth did not hold them back.
bool may_be_waiting(const GpuUse& use) {
  return use.active_load_percent >= 50.0 && use.memory_load_percent.value_or(100) < 90;
}

std::string use_text(const GpuUse& use, const Style& style) {
  const auto percent = [](std::optional<double> value) {
    return value ? figure_text(value, "{:.0f}%") : "unknown";
  };
  std::string text = labelled("GPU",
                              fmt::format("{} at {}{}", use.name, use.pci_address,
                                          use.was_shared ? ", shared with other processes" : ""),
                              style);
  // The sensors change only a few times a second.
  const std::string active =
      use.active_seconds
          ? fmt::format("{} while active (about {}), ", percent(use.active_load_percent),
                        *use.active_seconds < 100
                            ? fmt::format("{:.1f} s", std::max(*use.active_seconds, 0.1))
                            : duration_text(use.active_seconds))
          : "";
  text += labelled("Load",
                   use.mean_load_percent
                       ? fmt::format("{}{} overall, {} peak", active,
                                     percent(use.mean_load_percent), percent(use.peak_load_percent))
                       : "the driver cannot tell this command's share",
                   style);
  if (use.engine)
    text += labelled(
        "Engine", is_ungraphed(use.engine) ? task_manager_text(*use.engine) : *use.engine, style);
  text += labelled("Memory",
                   use.peak_memory_bytes ? memory_text(use.peak_memory_bytes) + " peak" : "unknown",
                   style);
  if (use.memory_load_percent)
    text += labelled("Memory load",
                     percent(use.memory_load_percent) +
                         " while its kernels ran; at 100%, bandwidth is the limit",
                     style);
  if (use.mean_encoder_percent > 0.0 || use.mean_decoder_percent > 0.0)
    text += labelled("Video",
                     fmt::format("encoder {}, decoder {}", percent(use.mean_encoder_percent),
                                 percent(use.mean_decoder_percent)),
                     style);
  const char* const no_energy = use.was_shared ? "unknown, because the card was shared" : "unknown";
  return text + labelled("Energy",
                         use.energy_joules
                             ? with_prefix(use.energy_joules, "J") + ", for the whole card"
                             : no_energy,
                         style);
}

}  // namespace

std::string figure_text(std::optional<double> value, const char* format, double divisor) {
  return value ? fmt::format(fmt::runtime(format), *value / divisor) : kUnknown;
}

std::string memory_text(std::optional<double> bytes) {
  return bytes ? bytes_text(static_cast<std::uint64_t>(std::clamp(*bytes, 0.0, 0x1p62))) : kUnknown;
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

std::string sample_line(const System& system, const WatchPayload& sample) {
  std::vector<std::string> parts;
  for (const GpuReadings& gpu : sample.gpus) {
    std::string part = gpu.pci_address + ' ' + brief_readings(gpu);
    if (gpu.memory_used_bytes.value) part += ", " + memory_text(gpu.memory_used_bytes.value);
    if (gpu.throttle_reasons && !gpu.throttle_reasons->empty()) part += ", " + *throttle_text(gpu);
    if (const auto engine = ungraphed_engine(gpu))
      part += fmt::format(", on engine {} (Task Manager may not graph it)", *engine);
    parts.push_back(part);
  }
  return fmt::format("{}  {}\n", system.time, fmt::join(parts, " | "));
}

// Columns keep their positions, so a sensor that is added to kSensors comes after `state`.
constexpr std::ptrdiff_t kSensorsBeforeState = 21;

std::string csv_header() {
  std::vector<std::string_view> names;
  names.reserve(kSensors.size());
  for (const Sensor& sensor : kSensors) names.push_back(sensor.name);
  names.insert(names.begin() + kSensorsBeforeState, {"throttle_reasons", "state"});
  return fmt::format("time,elapsed_seconds,pci_address,name,{}\n", joined(names, ","));
}

std::string csv_rows(const System& system, const WatchPayload& sample) {
  std::string rows;
  for (const GpuReadings& gpu : sample.gpus) {
    std::vector<std::string> cells;
    for (const Sensor& sensor : kSensors) {
      const auto value = (gpu.*sensor.reading).value;
      cells.push_back(value ? fmt::format("{:.15g}", *value) : "");
    }
    const auto& reasons = gpu.throttle_reasons;
    const std::string throttle = !reasons ? "" : reasons->empty() ? "none" : joined(*reasons, " ");
    cells.insert(cells.begin() + kSensorsBeforeState, {throttle, std::string(name_of(gpu.state))});
    rows += fmt::format("{},{:.3f},{},{},{}\n", system.time, sample.elapsed_seconds.value_or(0),
                        csv_text(gpu.pci_address), csv_text(gpu.name), joined(cells, ","));
  }
  return rows;
}

std::string program_text(const Report& report, const ProgramPayload& program, const Style& style) {
  std::vector<std::string> sections = {headline(report, style)};
  if (const auto& use = program.command_use) {
    // Where an error names the cause, this only qualifies what was seen.
    const bool is_cause = use->gpus.empty() && std::ranges::count(report.findings, Severity::error,
                                                                  &Finding::severity) == 0;
    std::string text =
        use->reason ? labelled(is_cause ? "Because" : "Note", *use->reason, style) : "";
    for (const GpuUse& gpu : use->gpus) text += use_text(gpu, style);
    text += calls_text(*use, style);
    text += labelled("Time",
                     fmt::format("{} wall, {} CPU", duration_text(use->wall_seconds),
                                 duration_text(use->cpu_seconds)),
                     style);
    if (use->exit_code != 0) text += labelled("Exit code", std::to_string(use->exit_code), style);
    if (program.mode == ProgramPayload::Mode::watch && use->used_gpu != true)
      text += labelled("To see why", "gpucheck doctor -- COMMAND", style);
    if (report.findings.empty() && std::ranges::any_of(use->gpus, may_be_waiting))
      text += labelled(
          "Next", "gpucheck occupancy FILE --block-size N shows whether a kernel fills the card",
          style);
    sections.push_back(text);
  }
  sections.push_back(findings_text(report, style));
  return stacked(sections);
}

std::string verdict_on_command(const CommandUse& use, std::size_t room) {
  const std::string name = use.program_name();
  if (!use.used_gpu) return fmt::format("Cannot tell whether {} used a GPU.", name);
  if (use.gpus.empty() && *use.used_gpu) return name + " used the GPU, briefly.";
  if (use.gpus.size() != 1)
    return fmt::format("{} used {}.", name,
                       use.gpus.empty() ? "no GPU" : counted(use.gpus.size(), "GPU"));
  const GpuUse& gpu = use.gpus[0];
  const bool encodes = gpu.mean_encoder_percent > 0.0;
  const bool decodes = gpu.mean_decoder_percent > 0.0;
  if (encodes || decodes)
    return fmt::format("{} used the GPU to {} video.", name,
                       encodes && decodes ? "decode and encode"
                       : encodes          ? "encode"
                                          : "decode");
  const std::string after = gpu.active_load_percent ? fmt::format(", {:.0f}% busy while active.",
                                                                  *gpu.active_load_percent)
                                                    : ".";
  return around_name(name + " used the GPU: ", gpu.name, after, room);
}

}  // namespace gpucheck::render
