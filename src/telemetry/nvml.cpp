// Finds the NVIDIA cards that can be read: those that are not asleep, lost or withheld.
#include "nvml.hpp"

#include <algorithm>

#include <set>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/telemetry/source.hpp"

namespace gpucheck::telemetry {
namespace {

using nvml::call;
using nvml::Handle;

// A card that a container or a scheduler withholds is not counted, not found, or not permitted.
bool means_lost(int code) {
  return code == nvml::kGpuIsLost || code == nvml::kResetRequired || code == nvml::kUnknownError;
}

void require_success(int code) {
  if (code != nvml::kSuccess) throw DriverError(nvml::error_text(code));
}

class NvmlSource final : public Source {
 public:
  NvmlSource(Path sysroot, SourceOptions options)
      : sysroot_(std::move(sysroot)), options_(options), on_bus_(os::pci_gpus(sysroot_)) {
    std::erase_if(on_bus_, [](const os::PciGpu& gpu) { return !gpu.has_nvidia_driver(); });
  }

  std::vector<GpuReadings> read(Clock::time_point now, bool fresh_totals) override {
    const Seconds gap = now - last_read_.value_or(now);
    const bool renews_totals = fresh_totals || !last_read_ || now - last_totals_ >= Seconds(10);
    if (renews_totals) last_totals_ = now;
    last_read_ = now;

    std::vector<GpuReadings> gpus;
    std::set<std::string> asleep;
    for (const os::PciGpu& gpu : on_bus_) {
      if (options_.wakes_gpus || !os::is_asleep(sysroot_, gpu)) continue;
      asleep.insert(gpu.address);
      const Card* const known = card_at(gpu.address);
      gpus.push_back(inactive(known != nullptr ? known->cached : unopened(gpu), GpuState::asleep));
    }
    asleep.empty() ? attach_all() : attach_those_awake(asleep);
    for (Card& card : cards_) {
      if (!asleep.contains(card.cached.pci_address))
        gpus.push_back(read_card(card, gap, renews_totals));
    }
    return gpus;
  }

  std::vector<HealthReadings> read_health() override {
    attach_all();
    std::vector<HealthReadings> cards;
    for (const Card& card : cards_) cards.push_back(nvml::read_health(card.handle, card.cached));
    return cards;
  }

 private:
  struct Card {
    Handle handle;       // null if it was lost from the start
    GpuReadings cached;  // what is not read each time
    nvml::OccupancyCounter occupancy;
  };

  static GpuReadings unopened(const os::PciGpu& gpu) {
    return {.pci_address = gpu.address, .name = name_from_ids(gpu)};
  }

  [[nodiscard]] const Card* card_at(const std::string& address) const {
    const auto found = std::ranges::find_if(
        cards_, [&](const Card& card) { return card.cached.pci_address == address; });
    return found != cards_.end() ? &*found : nullptr;
  }

  // This wakes every card.
  void attach_all() {
    if (std::exchange(has_all_, true)) return;
    unsigned count = 0;
    require_success(call("nvmlInit_v2"));
    require_success(call("nvmlDeviceGetCount_v2", &count));
    cards_.clear();
    std::size_t lost = 0;
    for (unsigned index = 0; index < count; ++index) {
      Handle handle = nullptr;
      const int code = call("nvmlDeviceGetHandleByIndex_v2", index, &handle);
      if (code == nvml::kSuccess) add(handle);
      if (means_lost(code)) ++lost;
    }
    // NVML does not report a lost card's address, but a lookup by that address fails with the same
    // error.
    for (const os::PciGpu& gpu : on_bus_) {
      if (lost > 0 && card_at(gpu.address) == nullptr && attach(gpu) == GpuState::lost) --lost;
    }
    for (; lost > 0; --lost) cards_.push_back({nullptr, {.name = "NVIDIA GPU"}});
    // NVML may omit a lost card. Count it only if this process may open more device nodes than NVML
    // lists cards.
    const auto nodes = os::nvidia_nodes(sysroot_).granted;
    for (const os::PciGpu& gpu : on_bus_) {
      if (cards_.size() < nodes && card_at(gpu.address) == nullptr &&
          os::is_off_the_bus(sysroot_, gpu))
        cards_.push_back({nullptr, unopened(gpu)});
    }
  }

  void attach_those_awake(const std::set<std::string>& asleep) {
    constexpr unsigned kNoAttach = 2;
    for (const os::PciGpu& gpu : on_bus_) {
      if (has_all_ || asleep.contains(gpu.address) || tried_.contains(gpu.address)) continue;
      if (tried_.empty()) require_success(call("nvmlInitWithFlags", kNoAttach));
      tried_.insert(gpu.address);
      attach(gpu);
    }
  }

  GpuState attach(const os::PciGpu& gpu) {
    Handle handle = nullptr;
    const int code = call("nvmlDeviceGetHandleByPciBusId_v2", gpu.address.c_str(), &handle);
    if (code == nvml::kSuccess) add(handle);
    if (!means_lost(code)) return GpuState::active;
    cards_.push_back({nullptr, unopened(gpu)});
    return GpuState::lost;
  }

  void add(Handle handle) {
    if (const auto identity = nvml::identify(handle, sysroot_))
      cards_.push_back({handle, *identity});
  }

  GpuReadings read_card(Card& card, Seconds gap, bool renews_totals) {
    if (card.handle == nullptr) return inactive(card.cached, GpuState::lost);
    GpuReadings gpu = card.cached;
    nvml::read_sensors(card.handle, gpu);
    if (gpu.state == GpuState::lost) return gpu;
    // Read after the sensors, so that a sample that stops a test includes all errors up to that
    // point.
    if (renews_totals) {
      nvml::read_totals(card.handle, gpu);
      card.cached.energy_joules = gpu.energy_joules;
      card.cached.ecc_corrected_errors = gpu.ecc_corrected_errors;
      card.cached.ecc_uncorrected_errors = gpu.ecc_uncorrected_errors;
    }
    gpu.power_watts = nvml::power_of(card.handle, gap < Seconds(0.9));
    // The driver renews its per-process figures only every so often.
    gpu.processes = nvml::processes_of(card.handle, sysroot_, std::max(Seconds(1), gap),
                                       gpu.load_percent.value > 0.0);
    if (options_.with_occupancy) gpu.occupancy_percent = card.occupancy.read(card.handle);
    return gpu;
  }

  Path sysroot_;
  SourceOptions options_;
  std::vector<os::PciGpu> on_bus_;
  std::vector<Card> cards_;
  bool has_all_ = false;
  std::set<std::string> tried_;  // addresses, while some cards sleep
  std::optional<Clock::time_point> last_read_;
  Clock::time_point last_totals_;
};

}  // namespace

std::unique_ptr<Source> open_nvml(const std::filesystem::path& sysroot, SourceOptions options) {
  return std::make_unique<NvmlSource>(sysroot, options);
}

}  // namespace gpucheck::telemetry
