#include "hardware_limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "gpucheck/telemetry/assessment.hpp"

namespace gpucheck::workloads {
namespace {

// The rate of a type of arithmetic over that of FP32, outside the matrix units.
std::optional<double> rate_beside_fp32(const std::string& type, const std::string& architecture) {
  static const std::map<std::string, std::map<std::string, double>> rates = {
      {"fp64",
       {{"sm_60", 0.5},
        {"sm_61", 1.0 / 32},
        {"sm_70", 0.5},
        {"sm_75", 1.0 / 32},
        {"sm_80", 0.5},
        {"sm_86", 1.0 / 64},
        {"sm_89", 1.0 / 64},
        {"sm_90", 0.5}}},
      {"fp16",
       {{"sm_60", 2},
        {"sm_70", 2},
        {"sm_75", 2},
        {"sm_80", 4},
        {"sm_86", 1},
        {"sm_89", 1},
        {"sm_90", 2}}},
      {"int32",
       {{"sm_70", 1}, {"sm_75", 1}, {"sm_80", 1}, {"sm_86", 0.5}, {"sm_89", 0.5}, {"sm_90", 0.5}}}};
  if (type == "fp32") return 1;
  const auto& known = rates.at(type);
  const auto found = known.find(architecture);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> arithmetic_limit(const std::string& type, const Hardware& hardware) {
  const auto factor = rate_beside_fp32(type, hardware.architecture.value_or(""));
  // A card may run above the clock that OpenCL names.
  const double clock = std::max(
      static_cast<double>(hardware.device.clock_hz.value_or(0)),
      hardware.sensors != nullptr ? hardware.sensors->max_core_clock_hz.value.value_or(0) : 0);
  if (!factor || !hardware.device.shader_cores) return std::nullopt;
  return 2 * static_cast<double>(*hardware.device.shader_cores) * clock * *factor;
}

std::optional<double> memory_limit(const GpuReadings& gpu) {
  if (!gpu.memory_bus_bits || !gpu.max_memory_clock_hz) return std::nullopt;
  return *gpu.memory_bus_bits / 8 * *gpu.max_memory_clock_hz * 2;  // on both edges of NVML's clock
}

std::optional<double> link_limit(const GpuReadings& gpu) {
  // Bytes a second on one lane, after line coding.
  constexpr std::array kByGeneration = {0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9};
  const double generation = gpu.pcie_max_generation.value.value_or(0);
  if (generation < 1 || generation > kByGeneration.size() || !gpu.pcie_max_lanes.value)
    return std::nullopt;
  return kByGeneration.at(static_cast<std::size_t>(generation) - 1) * *gpu.pcie_max_lanes.value;
}

// What any healthy card should reach. The other figures depend too much on the host or the make.
std::optional<double> usual_least_share(const std::string& figure) {
  if (figure == "fp32") return 0.65;
  if (figure == "read" || figure == "copy") return 0.6;
  if (figure == "pinned_upload" || figure == "pinned_download") return 0.55;
  return std::nullopt;
}

std::optional<std::string> slow_clock(const char* which, std::optional<double> now,
                                      std::optional<double> most) {
  if (!now || !most || *now >= 0.85 * *most) return std::nullopt;
  return fmt::format("its {} clock ran at {:.0f} of {:.0f} MHz", which, *now / 1e6, *most / 1e6);
}

}  // namespace

void set_limit(Figure& figure, std::string_view workload, const Hardware& hardware) {
  if (!figure.value || hardware.device.type != DeviceType::gpu) return;
  std::optional<double> limit;
  if (workload == "compute") {
    limit = arithmetic_limit(figure.name, hardware);
  } else if (hardware.sensors != nullptr && !hardware.shares_host_memory) {
    if (workload == "memory") limit = memory_limit(*hardware.sensors);
    if (workload == "transfer") limit = link_limit(*hardware.sensors);
    if (limit && figure.name == "both_ways") *limit *= 2;
  }
  // What is passed was not the limit: the card issues in pairs, say, or has a link besides PCIe.
  if (!limit || *figure.value > 1.05 * *limit) return;
  figure.limit = limit;
  figure.share_of_limit = *figure.value / *limit;
}

const Figure* lowest_share(const Result& result) {
  const Figure* lowest = nullptr;
  for (const Figure& figure : result.figures) {
    if (!figure.share_of_limit ||
        figure.share_of_limit >= usual_least_share(figure.name).value_or(0))
      continue;
    if (lowest == nullptr || figure.share_of_limit < lowest->share_of_limit) lowest = &figure;
  }
  return lowest;
}

Finding explain_low_share(const Result& result, const Figure& figure, const Device& device) {
  const bool is_transfer = result.workload == "transfer";
  std::string cause = "its sensors show no cause";
  Finding finding{
      .code = "below_limit",
      .severity = Severity::warning,
      .certainty = Certainty::suspected,
      .evidence = {fmt::format("{}: most cards reach {:.0f}% or more", figure.name,
                               100 * usual_least_share(figure.name).value_or(0))},
      .fix = is_transfer ? "Look at the host: other load on its memory, a virtual machine's IOMMU, "
                           "a process on the far socket, or a switch shared with busy cards."
                         : "Check whether this is only a part of a card (MIG or a virtual GPU), "
                           "and try another driver version.",
      .device = device.id};
  if (result.idle && result.loaded) {
    const GpuReadings& gpu = *result.loaded;
    const auto clock =
        result.workload == "memory"
            ? slow_clock("memory", gpu.memory_clock_hz.value, gpu.max_memory_clock_hz)
            : slow_clock("core", gpu.core_clock_hz.value, gpu.max_core_clock_hz.value);
    if (clock && !is_transfer) {
      cause = *clock;
      finding.fix = "Nothing throttles it, so look for locked clocks or a power-saving profile.";
    }
    for (const Finding& sign : telemetry::assess(*result.idle, gpu)) {
      if (sign.code != "gpu_shared" && (sign.code == "link_degraded") != is_transfer) continue;
      cause = sign.code == "gpu_shared" ? "another process is using it"
              : is_transfer             ? "its PCIe link is degraded"
                                        : "it is throttled";
      finding.fix = fmt::format("See the warning {}.", sign.code);
      // Cards for laptops and dense servers are built to run at their power limit.
      if (sign.code == "gpu_throttled" &&
          gpu.throttle_reasons == std::vector<std::string>{"power_cap"})
        finding.severity = Severity::note;
      break;
    }
  } else {
    cause = "there are no sensors to say why";
  }
  finding.cause = fmt::format("{} reaches only {:.0f}% of its {} limit; {}.", device.name,
                              100 * figure.share_of_limit.value_or(0), result.workload, cause);
  return finding;
}

}  // namespace gpucheck::workloads
