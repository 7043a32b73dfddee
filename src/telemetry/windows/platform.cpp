#include "../platform.hpp"

#include "counters.hpp"
#include "gpucheck/os/windows/system.hpp"

namespace gpucheck::telemetry {

std::span<const SourceKind> source_kinds() {
  static constexpr std::array kSources = {
      SourceKind{"NVML", open_nvml,
                 [](const os::PciGpu& card) { return card.vendor_id == hardware::kNvidiaId; },
                 true},
      SourceKind{"GPU counters", open_counters, [](const os::PciGpu& /*card*/) { return true; },
                 true}};
  return kSources;
}

void limit_to_slot(const Path& /*sysroot*/, bool /*in_virtual_machine*/, GpuReadings& gpu) {
  gpu.is_slot_visible = false;
}

std::optional<std::string> process_name(const Path& /*sysroot*/, int pid) {
  // Cached, because listing all processes takes milliseconds, and a desktop has dozens on the GPU.
  static std::map<int, std::string> names;
  static Clock::time_point listed;
  if (Clock::now() - listed > Seconds(names.contains(pid) ? 2 : 0.05)) {
    names = os::process_names();
    listed = Clock::now();
  }
  return names.contains(pid) ? std::optional(names.at(pid)) : std::nullopt;
}

std::string reset_advice(const GpuReadings& /*gpu*/) {
  return "Save your work, and restart Windows.";
}

}  // namespace gpucheck::telemetry
