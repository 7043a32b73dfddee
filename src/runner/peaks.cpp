#include "gpucheck/runner/peaks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/hardware/architectures.hpp"
#include "gpucheck/hardware/pci.hpp"
#include "gpucheck/hardware/tensor_cores.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/runner/sensors.hpp"
#include "gpucheck/telemetry/monitor.hpp"

namespace gpucheck::runner {
namespace {

// A cool card runs above its boost clock.
constexpr double kMaxShareOfBoost = 1.3;

std::string architecture_name(const Hardware& hardware) {
  return hardware.architecture.value_or(hardware.device.architecture.value_or(""));
}

hardware::Architecture architecture_of(const Hardware& hardware) {
  return hardware::find_architecture(architecture_name(hardware))
      .value_or(hardware::Architecture());
}

std::optional<hardware::TensorRating> tensor_rating_of(Bound type, const Hardware& hardware) {
  return hardware::tensor_rating(type, architecture_name(hardware), hardware.device.name);
}

// A multiply-add counts as two. Dual issue on RDNA 3 and later is ignored: compilers rarely use it.
std::optional<double> operations_per_cycle(Bound type, const Hardware& hardware) {
  const auto& units = hardware.device.compute_units;
  if (const auto rating = tensor_rating_of(type, hardware); rating && units)
    return rating->operations_per_cycle * static_cast<double>(*units);
  const hardware::Architecture known = architecture_of(hardware);
  const double factor = type == Bound::fp32    ? (known.packs_fp32 ? 2 : 1)
                        : type == Bound::fp64  ? known.fp64_rate
                        : type == Bound::fp16  ? known.fp16_rate
                        : type == Bound::int32 ? known.int32_rate
                                               : 0;
  auto cores = hardware.device.shader_cores;
  if (factor <= 0 || !cores) return std::nullopt;
  constexpr std::uint64_t kLanesOfWorkGroupProcessor = 128;
  if (known.gfx_major >= 11 && units) cores = std::min(*cores, kLanesOfWorkGroupProcessor * *units);
  return 2 * static_cast<double>(*cores) * factor;
}

std::optional<double> highest_clock_hz(const Hardware& hardware) {
  return hardware.sensors != nullptr ? hardware.sensors->max_core_clock_hz.value : std::nullopt;
}

// At the boost clock, as on a data sheet. NVML's maximum is the top of the card's table of clocks,
// which a consumer card never holds under load.
std::optional<double> arithmetic_peak(Bound type, const Hardware& hardware) {
  const auto per_cycle = operations_per_cycle(type, hardware);
  const auto& boost_hz = hardware.device.clock_hz;
  auto clock_hz = boost_hz ? static_cast<double>(*boost_hz) : highest_clock_hz(hardware);
  if (const auto rating = tensor_rating_of(type, hardware); rating && rating->clock_hz)
    clock_hz = rating->clock_hz;
  return per_cycle && clock_hz ? std::optional(*per_cycle * *clock_hz) : std::nullopt;
}

// An upper bound that no correct measurement can exceed. Every uncertainty raises it.
std::optional<double> arithmetic_ceiling(Bound type, const Hardware& hardware) {
  constexpr double kAboveAnyClockHz = 4e9;
  constexpr double kOverclock = 1.3;
  const auto per_cycle = operations_per_cycle(type, hardware);
  if (!per_cycle) return std::nullopt;
  const double named_hz = std::max(highest_clock_hz(hardware).value_or(0),
                                   static_cast<double>(hardware.device.clock_hz.value_or(0)));
  const double clock_hz =
      highest_clock_hz(hardware) > 0.0 ? kOverclock * named_hz : kAboveAnyClockHz;
  // Only NVIDIA's FP32 core count is certain. An AMD unit may be a pair of CUs, each with dual
  // issue.
  const double doubt = architecture_of(hardware).fp32_cores == 0 ? 4 : type == Bound::fp32 ? 1 : 2;
  return *per_cycle * clock_hz * doubt;
}

std::optional<double> memory_peak(const GpuReadings& gpu) {
  if (gpu.memory_bus_bits <= 0.0 || gpu.max_memory_clock_hz <= 0.0) return std::nullopt;
  return *gpu.memory_bus_bits / 8 * *gpu.max_memory_clock_hz * 2;  // double data rate
}

std::optional<double> link_peak(const GpuReadings& gpu) {
  const auto lane = hardware::pcie_bytes_per_second(gpu.pcie_max_generation.value.value_or(0));
  const auto lanes = (gpu.is_slot_visible ? gpu.pcie_max_lanes : gpu.pcie_lanes).value;
  return lane && lanes ? std::optional(*lane * *lanes) : std::nullopt;
}

std::optional<std::string> slow_clock(const char* which, std::optional<double> now,
                                      std::optional<double> most, double usual_share = 0.85) {
  if (!now || !most || *now >= usual_share * *most) return std::nullopt;
  return fmt::format("its {} clock ran at {:.0f} of {:.0f} MHz", which, *now / 1e6, *most / 1e6);
}

// Advice for a low clock when the driver reports no throttle reason.
std::string advice_on_slow_clock(const GpuReadings& gpu) {
  constexpr double kHotCelsius = 90;
  if (gpu.temperature_celsius.value >= kHotCelsius)
    return fmt::format("It is at {:.0f} °C. {}", *gpu.temperature_celsius.value, kCoolingAdvice);
  if (const auto limit = gpu.power_limit_watts.value;
      limit > 0.0 && gpu.power_watts.value >= 0.95 * *limit)
    return fmt::format("It is at its power limit of {:.0f} W. Check whether that was lowered.",
                       *limit);
  return gpu.throttle_reasons ? "The driver reports no throttling, so look for locked clocks or a "
                                "power-saving profile."
                              : "The driver reports no reason. Check the temperature, the power "
                                "limit and any power-saving profile.";
}

}  // namespace

void set_peak(Metric& metric, Bound bound, const Hardware& hardware) {
  if (bound == Bound::none || hardware.device.type != DeviceType::gpu) return;
  std::optional<double> peak;
  if (bound != Bound::memory && !is_link(bound)) {
    peak = arithmetic_peak(bound, hardware);
  } else if (hardware.sensors != nullptr && !hardware.shares_host_memory) {
    peak = is_link(bound) ? link_peak(*hardware.sensors) : memory_peak(*hardware.sensors);
    if (peak && bound == Bound::pcie_bidirectional) *peak *= 2;
  }
  // A result well above the peak means that the peak is wrong. For example, the card has dual
  // issue, or a host link other than PCIe.
  const double max_share = bound == Bound::memory || is_link(bound) ? 1.05 : kMaxShareOfBoost;
  if (!peak || metric.value > max_share * *peak) return;
  metric.limit = peak;
  if (metric.value && !metric.caveat) metric.share_of_limit = *metric.value / *peak;
}

void set_peak(Throughput& throughput, double special_functions, const Device& device) {
  if (!device.special_function_units || !device.clock_hz) return;
  const double peak =
      static_cast<double>(*device.special_function_units * *device.clock_hz) / special_functions;
  if (throughput.value > kMaxShareOfBoost * peak) return;
  throughput.limit = peak;
  throughput.share_of_limit = throughput.value / peak;
}

std::optional<std::string> exceeds_hardware_limit(double rate, Bound bound,
                                                  const Hardware& hardware) {
  if (bound == Bound::none || is_link(bound) || hardware.device.type != DeviceType::gpu)
    return std::nullopt;
  std::optional<double> ceiling;
  if (bound != Bound::memory) {
    ceiling = arithmetic_ceiling(bound, hardware);
  } else if (hardware.sensors != nullptr && !hardware.shares_host_memory) {
    ceiling = memory_peak(*hardware.sensors);
    if (ceiling) *ceiling *= 2;  // for its caches, and any overclocking
  }
  if (!ceiling || rate <= *ceiling) return std::nullopt;
  const char* const unit = bound == Bound::memory ? kBytesPerSecond : kOperationsPerSecond;
  const char* const type = bound == Bound::int32 || bound == Bound::tensor_int8 ? "int" : "fp";
  return fmt::format("{}, above this card's hardware limit of {}", quantity_text(rate, unit, type),
                     quantity_text(ceiling, unit, type));
}

const Metric* lowest_fraction_of_peak(const Result& result, std::span<const MetricSpec> specs) {
  const Metric* lowest = nullptr;
  for (const Metric& metric : result.figures) {
    if (!metric.share_of_limit ||
        metric.share_of_limit >= spec_of(metric.name, specs).healthy_fraction)
      continue;
    if (lowest == nullptr || metric.share_of_limit < lowest->share_of_limit) lowest = &metric;
  }
  return lowest;
}

std::optional<Finding> low_clock(const Device& device, const GpuReadings& loaded) {
  constexpr double kBusyPercent = 90;
  constexpr double kDefaultShare = 0.65;
  std::optional<double> boost_hz = loaded.max_core_clock_hz.value;
  if (boost_hz && device.clock_hz)
    boost_hz = std::min(*boost_hz, static_cast<double>(*device.clock_hz));
  const auto clock = slow_clock("core", loaded.core_clock_hz.value, boost_hz, kDefaultShare);
  if (!clock || !(loaded.load_percent.value >= kBusyPercent)) return std::nullopt;
  const bool is_throttled = loaded.throttle_reasons && !loaded.throttle_reasons->empty();
  return Finding{
      .code = Code::clock_low,
      .severity = loaded.is_only_at_default_power_limit() ? Severity::note : Severity::warning,
      .cause = fmt::format("{} runs far below its peak: under load, {}.", device.name, *clock),
      .fix = is_throttled ? "See gpu_throttled." : advice_on_slow_clock(loaded)};
}

Finding explain_low_fraction_of_peak(const Result& result, const Metric& metric,
                                     const MetricSpec& spec, const Device& device) {
  const bool is_transfer = is_link(spec.bound);
  std::string cause = "its sensors show no cause";
  Finding finding{
      .code = Code::below_limit,
      .severity = Severity::warning,
      .certainty = Certainty::suspected,
      .evidence = {fmt::format("{}: most cards reach {:.0f}% or more", metric.name,
                               100 * spec.healthy_fraction)},
      .fix = is_transfer ? "Check the host for other memory traffic, a virtual machine's IOMMU, a "
                           "process on a remote NUMA node, or a PCIe switch shared with busy cards."
                         : "Check whether this is a partition of a card (MIG or vGPU), and try "
                           "another driver version.",
      .device = device.id};
  if (result.idle && result.loaded) {
    const GpuReadings& gpu = *result.loaded;
    const auto clock =
        spec.bound == Bound::memory
            ? slow_clock("memory", gpu.memory_clock_hz.value, gpu.max_memory_clock_hz)
            : slow_clock("core", gpu.core_clock_hz.value,
                         device.clock_hz ? static_cast<double>(*device.clock_hz)
                                         : gpu.max_core_clock_hz.value);
    if (clock && !is_transfer) {
      cause = *clock;
      finding.fix = advice_on_slow_clock(gpu);
    }
    for (const Finding& sign : telemetry::assess(*result.idle, gpu)) {
      if (sign.code != Code::gpu_shared && (sign.code == Code::link_degraded) != is_transfer)
        continue;
      cause = sign.code == Code::gpu_shared ? "another process is using it"
              : is_transfer                 ? "its PCIe link is degraded"
                                            : "it is throttled";
      finding.fix = fmt::format("See the {} {}.", name_of(sign.severity), sign.code.name());
      finding.severity = sign.severity;
      break;
    }
  } else {
    cause = "no sensors are available to show the cause";
  }
  finding.cause = fmt::format("{} reaches only {:.0f}% of its {} peak; {}.", device.name,
                              100 * metric.share_of_limit.value_or(0), result.workload, cause);
  return finding;
}

}  // namespace gpucheck::runner
