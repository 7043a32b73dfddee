#include "../platform.hpp"

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "gpucheck/os/system.hpp"
#include "sysfs.hpp"

namespace gpucheck::telemetry {

std::span<const SourceKind> source_kinds() {
  static constexpr std::array kSources = {
      SourceKind{"NVML", open_nvml,
                 [](const os::PciGpu& card) { return card.vendor_id == hardware::kNvidiaId; },
                 true},
      SourceKind{"sysfs", open_drm,
                 [](const os::PciGpu& card) { return card.vendor_id != hardware::kNvidiaId; }}};
  return kSources;
}

void limit_to_slot(const Path& sysroot, bool in_virtual_machine, GpuReadings& gpu) {
  limit_to_port(sysroot / "sys/bus/pci/devices" / gpu.pci_address, in_virtual_machine, gpu);
}

std::optional<std::string> process_name(const Path& sysroot, int pid) {
  const auto name = os::read_if_possible(sysroot / "proc" / std::to_string(pid) / "comm");
  return name ? std::optional(printable(trimmed(*name))) : std::nullopt;
}

std::string reset_advice(const GpuReadings& gpu) {
  return fmt::format(
      "Let its jobs end or stop them, and reset it. If the reset fails, restart the machine, or "
      "ask the administrator:\n"
      "$ sudo nvidia-smi --gpu-reset -i {}",
      gpu.pci_address);
}

}  // namespace gpucheck::telemetry
