#include "counters.hpp"

#include <algorithm>

#include "../platform.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/windows/adapters.hpp"
#include "gpucheck/os/windows/gpu_counters.hpp"

namespace gpucheck::telemetry {
namespace {

using Engine = os::ProcessCounters::Engine;

// Engine names vary by driver, and change with hardware GPU scheduling. So every engine that is not
// for video counts toward utilization.
std::optional<double>& figure_for(ProcessUse& use, const Engine& engine) {
  const std::string type = lower_case(engine.type);
  if (!type.starts_with("video")) return use.load_percent;
  return contains(type, "encode") ? use.encoder_percent : use.decoder_percent;
}

// Engines run concurrently, so the utilization of a process or a card is that of its busiest engine
// of each kind.
ProcessUse use_of(const std::map<std::string, Engine>& engines) {
  constexpr double kComputingPercent = 5;  // a desktop puts a little on every engine
  ProcessUse use;
  if (!engines.empty()) use.load_percent = use.encoder_percent = use.decoder_percent = 0;
  for (const auto& [key, engine] : engines) {
    const std::string type = lower_case(engine.type);
    if (type.starts_with("copy")) continue;  // NVML does not count copies either
    const double percent = std::min(engine.percent, 100.0);
    std::optional<double>& figure = figure_for(use, engine);
    if (&figure == &use.load_percent && percent > figure && !engine.type.empty())
      use.engine = engine.type;
    figure = std::max(*figure, percent);
    use.has_worked = use.has_worked || percent > 0;
    use.is_compute = use.is_compute || (percent >= kComputingPercent &&
                                        (contains(type, "cuda") || contains(type, "compute")));
  }
  return use;
}

Reading reading_of(std::optional<double> value) { return value ? Reading::of(*value) : Reading(); }

void add(std::optional<double>& sum, std::optional<double> part) {
  if (part) sum = sum.value_or(0) + *part;
}

// One card's counters, which may come under several LUIDs.
class Card {
 public:
  Card(const os::WddmAdapter& adapter, std::string name)
      : adapter_(adapter), name_(std::move(name)) {}

  void count(std::uint64_t luid, const os::AdapterCounters& counters) {
    add(used_bytes_, bytes_of(counters));
    for (const auto& [pid, process] : counters.processes) {
      add(processes_[pid].dedicated_bytes, bytes_of(process));
      for (const auto& [key, engine] : process.engines) {
        const std::string place = fmt::format("{}.{}", luid, key);
        processes_[pid].engines[place] = engine;
        engines_.try_emplace(place, Engine{engine.type}).first->second.percent += engine.percent;
      }
    }
  }

  [[nodiscard]] GpuReadings readings(const std::optional<std::string>& problem) const {
    GpuReadings gpu = without_readings(
        {.pci_address = adapter_.pci_address.value_or(fmt::format("luid:{:x}", adapter_.luid)),
         .name = name_},
        "Windows does not report it");
    gpu.memory_total_bytes = reading_of(bytes_of(adapter_));
    gpu.temperature_celsius = reading_of(adapter_.temperature_celsius);
    gpu.fan_rpm = reading_of(adapter_.fan_rpm);
    gpu.memory_clock_hz = reading_of(adapter_.memory_clock_hz);
    // An idle card has no engine counters, but always has a memory counter.
    if (problem || (engines_.empty() && !used_bytes_)) {
      gpu.load_percent = gpu.memory_used_bytes =
          Reading::unknown(problem.value_or("its driver gives Windows no counters"));
      return gpu;
    }
    const ProcessUse all = use_of(engines_);
    gpu.load_percent = Reading::of(all.load_percent.value_or(0));
    gpu.encoder_percent = Reading::of(all.encoder_percent.value_or(0));
    gpu.decoder_percent = Reading::of(all.decoder_percent.value_or(0));
    gpu.memory_used_bytes = reading_of(used_bytes_);
    gpu.processes.emplace();
    for (const auto& [pid, process] : processes_) {
      ProcessUse& use = gpu.processes->emplace_back(use_of(process.engines));
      use.pid = pid;
      use.name = process_name({}, pid);
      use.memory_bytes = process.dedicated_bytes;
    }
    return gpu;
  }

 private:
  // An integrated GPU has very little dedicated memory, so its shared system memory counts too.
  template <class Memory>
  [[nodiscard]] std::optional<double> bytes_of(const Memory& memory) const {
    constexpr double kTokenBytes = 512 << 20;
    std::optional<double> bytes = memory.dedicated_bytes;
    if (adapter_.dedicated_bytes <= kTokenBytes) add(bytes, memory.shared_bytes);
    return bytes;
  }

  os::WddmAdapter adapter_;
  std::string name_;
  std::optional<double> used_bytes_;
  std::map<std::string, Engine> engines_;
  std::map<int, os::ProcessCounters> processes_;
};

class CounterSource final : public Source {
 public:
  std::vector<GpuReadings> read(Clock::time_point /*now*/, bool /*fresh_totals*/) override {
    const auto adapters = os::wddm_adapters(true);
    if (adapters.empty()) return {};
    std::map<std::uint64_t, os::AdapterCounters> counters;
    std::optional<std::string> problem;
    try {
      if (!counters_) counters_.emplace();
      counters = counters_->read();
    } catch (const std::runtime_error& error) {
      problem = error.what();
    }
    std::map<std::string, Card> cards;
    for (const os::WddmAdapter& adapter : adapters) {
      const auto card = std::ranges::find(on_bus_, adapter.pci_address, &os::PciGpu::address);
      // Remote Desktop and docks add display-only adapters. A virtual machine's GPU partition is
      // not on the PCI bus either, but it has counters.
      if (card == on_bus_.end() ? !counters.contains(adapter.luid) : !card->can_compute()) continue;
      cards
          .try_emplace(adapter.pci_address.value_or(std::to_string(adapter.luid)), adapter,
                       card != on_bus_.end() ? name_from_ids(*card) : "GPU")
          .first->second.count(adapter.luid, counters[adapter.luid]);
    }
    std::vector<GpuReadings> gpus;
    gpus.reserve(cards.size());
    for (const auto& [address, card] : cards) gpus.push_back(card.readings(problem));
    return gpus;
  }

  std::vector<HealthReadings> read_health() override {
    std::vector<HealthReadings> all;
    for (const os::WddmAdapter& adapter : os::wddm_adapters(true)) {
      const auto card = std::ranges::find(on_bus_, adapter.pci_address, &os::PciGpu::address);
      const auto is_listed = [&](const HealthReadings& health) {
        return health.gpu.pci_address == card->address;
      };
      // NVML covers NVIDIA's cards.
      if (card == on_bus_.end() || !card->can_compute() || card->vendor_id == hardware::kNvidiaId ||
          std::ranges::any_of(all, is_listed))
        continue;
      all.push_back(
          unavailable_health(Card(adapter, name_from_ids(*card)).readings("it was not asked for"),
                             "Windows does not report it"));
    }
    return all;
  }

 private:
  std::vector<os::PciGpu> on_bus_ = os::pci_gpus({});
  std::optional<os::GpuCounters> counters_;
};

}  // namespace

std::unique_ptr<Source> open_counters(const std::filesystem::path& /*sysroot*/,
                                      SourceOptions /*options*/) {
  return std::make_unique<CounterSource>();
}

}  // namespace gpucheck::telemetry
