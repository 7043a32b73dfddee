#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/shared_library.hpp"
#include "gpucheck/telemetry/source.hpp"
#include "nvml_call.hpp"
#include "nvml_processes.hpp"
#include "sysfs.hpp"

namespace gpucheck::telemetry {
namespace {

using nvml::call;
using nvml::Handle;

std::string nvml_error(int code) {
  auto* const describe =
      reinterpret_cast<const char* (*)(int)>(os::linked_symbol("nvmlErrorString"));
  return fmt::format("NVML: {} ({})", describe != nullptr ? printable(describe(code)) : "error",
                     code);
}

Reading reading_from(int code, double value) {
  return code == nvml::kSuccess ? Reading::of(value) : Reading::unknown(nvml_error(code));
}

// A query whose last argument receives the value; `divisor` turns it into base units.
template <class Value = unsigned, class... Selectors>
Reading query(const char* name, Handle card, double divisor, Selectors... selectors) {
  Value value = 0;
  const int code = call(name, card, selectors..., &value);
  return reading_from(code, static_cast<double>(value) / divisor);
}

Reading clock_of(const char* name, Handle card, int domain) {
  Reading clock = query(name, card, 1, domain);
  if (clock.value) *clock.value *= 1e6;
  return clock;
}

Reading codec_load(const char* name, Handle card) {
  unsigned percent = 0;
  unsigned period = 0;
  const int code = call(name, card, &percent, &period);
  return reading_from(code, percent);
}

std::optional<std::string> text_of(const char* name, Handle card) {
  std::array<char, 97> text{};
  if (call(name, card, text.data(), 96U) != nvml::kSuccess) return std::nullopt;
  return printable(text.data());
}

// The plain query averages over a second on recent cards, which would hide a short load.
Reading power_of(Handle card, bool is_sampled_quickly) {
  constexpr unsigned kInstantPower = 186;
  nvml::FieldValue field{kInstantPower};
  if (is_sampled_quickly && call("nvmlDeviceGetFieldValues", card, 1, &field) == nvml::kSuccess &&
      field.code == nvml::kSuccess) {
    return Reading::of(field.value / 1e3);
  }
  return query("nvmlDeviceGetPowerUsage", card, 1e3);
}

void read_memory(Handle card, GpuReadings& gpu) {
  nvml::MemoryV2 newer;
  nvml::Memory memory{};
  int code = call("nvmlDeviceGetMemoryInfo_v2", card, &newer);
  if (code == nvml::kSuccess) {
    memory = {newer.total, newer.free, newer.used};
  } else {
    code = call("nvmlDeviceGetMemoryInfo", card, &memory);
  }
  gpu.memory_used_bytes = reading_from(code, static_cast<double>(memory.used));
  gpu.memory_total_bytes = reading_from(code, static_cast<double>(memory.total));
}

std::optional<std::vector<std::string>> throttle_reasons_of(Handle card) {
  std::uint64_t bits = 0;
  if (call("nvmlDeviceGetCurrentClocksEventReasons", card, &bits) != nvml::kSuccess &&
      call("nvmlDeviceGetCurrentClocksThrottleReasons", card, &bits) != nvml::kSuccess) {
    return std::nullopt;
  }
  // Being idle, or at a clock that someone chose, is no throttling.
  std::vector<std::string> reasons;
  if ((bits & 0x04) != 0) reasons.emplace_back("power_cap");
  if ((bits & 0x60) != 0) reasons.emplace_back("thermal");
  if ((bits & 0x80) != 0) reasons.emplace_back("power_brake");
  if ((bits & 0xC8) == 0x08) reasons.emplace_back("hardware");
  return reasons;
}

void read_sensors(Handle card, GpuReadings& gpu) {
  constexpr int kShaderClock = 1;
  constexpr int kMemoryClock = 2;
  nvml::Utilisation utilisation{};
  const int code = call("nvmlDeviceGetUtilizationRates", card, &utilisation);
  gpu.load_percent = reading_from(code, utilisation.gpu);
  gpu.encoder_percent = codec_load("nvmlDeviceGetEncoderUtilization", card);
  gpu.decoder_percent = codec_load("nvmlDeviceGetDecoderUtilization", card);
  read_memory(card, gpu);
  gpu.core_clock_hz = clock_of("nvmlDeviceGetClockInfo", card, kShaderClock);
  gpu.memory_clock_hz = clock_of("nvmlDeviceGetClockInfo", card, kMemoryClock);
  gpu.temperature_celsius = query("nvmlDeviceGetTemperature", card, 1, 0);
  gpu.fan_percent = query("nvmlDeviceGetFanSpeed", card, 1);
  gpu.power_limit_watts = query("nvmlDeviceGetEnforcedPowerLimit", card, 1e3);
  gpu.pcie_generation = query("nvmlDeviceGetCurrPcieLinkGeneration", card, 1);
  gpu.pcie_lanes = query("nvmlDeviceGetCurrPcieLinkWidth", card, 1);
  gpu.throttle_reasons = throttle_reasons_of(card);
}

// These three cost as much processor time as all the other readings together.
void read_totals(Handle card, GpuReadings& gpu) {
  gpu.energy_joules = query<std::uint64_t>("nvmlDeviceGetTotalEnergyConsumption", card, 1e3);
  gpu.ecc_corrected_errors = query<std::uint64_t>("nvmlDeviceGetTotalEccErrors", card, 1, 0, 0);
  gpu.ecc_uncorrected_errors = query<std::uint64_t>("nvmlDeviceGetTotalEccErrors", card, 1, 1, 0);
}

// What does not change. Nothing for a card that cannot say where it is.
std::optional<GpuReadings> identify(Handle card) {
  nvml::PciInfo pci{};
  const bool is_on_pci = call("nvmlDeviceGetPciInfo_v3", card, &pci) == nvml::kSuccess;
  GpuReadings gpu{fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device),
                  text_of("nvmlDeviceGetUUID", card),
                  text_of("nvmlDeviceGetName", card).value_or("NVIDIA GPU")};
  if (!is_on_pci && !gpu.uuid) return std::nullopt;
  if (gpu.uuid && gpu.uuid->starts_with("GPU-")) gpu.uuid->erase(0, 4);
  gpu.max_core_clock_hz = clock_of("nvmlDeviceGetMaxClockInfo", card, 1);
  gpu.max_memory_clock_hz = clock_of("nvmlDeviceGetMaxClockInfo", card, 2).value;
  gpu.memory_bus_bits = query("nvmlDeviceGetMemoryBusWidth", card, 1).value;
  gpu.pcie_max_generation = query("nvmlDeviceGetMaxPcieLinkGeneration", card, 1);
  gpu.pcie_max_lanes = query("nvmlDeviceGetMaxPcieLinkWidth", card, 1);
  gpu.occupancy_percent = Reading::unknown("only `gpucheck occupancy` asks for it");
  return gpu;
}

class NvmlSource final : public Source {
 public:
  NvmlSource(Path sysroot, bool with_occupancy)
      : sysroot_(std::move(sysroot)), with_occupancy_(with_occupancy) {
    os::link_library("libnvidia-ml.so.1");
    unsigned count = 0;
    int code = call("nvmlInit_v2");
    if (code == nvml::kSuccess) code = call("nvmlDeviceGetCount_v2", &count);
    if (code != nvml::kSuccess) throw DriverError(nvml_error(code));
    for (unsigned index = 0; index < count; ++index) {
      Handle handle = nullptr;
      if (call("nvmlDeviceGetHandleByIndex_v2", index, &handle) != nvml::kSuccess) continue;
      if (const auto identity = identify(handle)) cards_.push_back({handle, *identity});
    }
  }

  std::vector<GpuReadings> read(Clock::time_point now, bool fresh_totals) override {
    const Seconds gap = now - last_read_.value_or(now);
    const bool renews_totals = fresh_totals || !last_read_ || now - last_totals_ >= Seconds(10);
    if (renews_totals) last_totals_ = now;
    // The driver renews its per-process figures only every so often.
    const Seconds window = std::max(Seconds(1), gap);
    last_read_ = now;
    std::vector<GpuReadings> gpus;
    for (Card& card : cards_) {
      if (renews_totals) read_totals(card.handle, card.lasting);
      GpuReadings& gpu = gpus.emplace_back(card.lasting);
      read_sensors(card.handle, gpu);
      gpu.power_watts = power_of(card.handle, gap < Seconds(0.9));
      gpu.processes =
          nvml::processes_of(card.handle, sysroot_, window, gpu.load_percent.value > 0.0);
      if (with_occupancy_) gpu.occupancy_percent = occupancy_of(card);
    }
    return gpus;
  }

 private:
  struct Card {
    Handle handle;
    GpuReadings lasting;               // what is not read each time
    std::array<Handle, 2> counters{};  // GPM samples: the previous one and a spare
    bool has_counters = false;
  };

  // Achieved occupancy since the previous call, which must be over 100 ms ago.
  static Reading occupancy_of(Card& card) {
    constexpr unsigned kOccupancyMetric = 3;
    int code = nvml::kSuccess;
    for (Handle& sample : card.counters) {
      if (sample == nullptr && code == nvml::kSuccess) code = call("nvmlGpmSampleAlloc", &sample);
    }
    if (code == nvml::kSuccess) code = call("nvmlGpmSampleGet", card.handle, card.counters[1]);
    if (code != nvml::kSuccess) return reading_from(code, 0);
    std::swap(card.counters[0], card.counters[1]);
    if (!std::exchange(card.has_counters, true)) return Reading::unknown("it takes two samples");
    nvml::MetricsRequest request{
        .count = 1, .earlier = card.counters[1], .later = card.counters[0]};
    request.metrics[0].id = kOccupancyMetric;
    code = call("nvmlGpmMetricsGet", &request);
    return reading_from(code != nvml::kSuccess ? code : request.metrics[0].code,
                        request.metrics[0].value);
  }

  Path sysroot_;
  bool with_occupancy_;
  std::vector<Card> cards_;
  std::optional<Clock::time_point> last_read_;
  Clock::time_point last_totals_;
};

}  // namespace

std::unique_ptr<Source> open_nvml(const std::filesystem::path& sysroot, bool with_occupancy) {
  return std::make_unique<NvmlSource>(sysroot, with_occupancy);
}

}  // namespace gpucheck::telemetry
