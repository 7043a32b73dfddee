#include "gpucheck/os/pci.hpp"

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/conventions.hpp"
#include "gpucheck/os/platform_gpus.hpp"
#include "gpucheck/os/windows/adapters.hpp"
#include "gpucheck/os/windows/system.hpp"

namespace gpucheck::os {

std::vector<PciGpu> pci_gpus(const std::filesystem::path& /*sysroot*/) {
  std::vector<PciGpu> gpus;
  for (const Adapter& adapter : adapters()) {
    if (!adapter.pci_address) continue;
    PciGpu& gpu =
        gpus.emplace_back(PciGpu{*adapter.pci_address, adapter.vendor_id, adapter.device_id});
    if (!adapter.is_working()) continue;
    gpu.driver = lower_case(adapter.service);
    gpu.name = adapter.name;
  }
  return gpus;
}

bool has_nvidia_gpu(const std::filesystem::path& sysroot) {
  const std::vector<PciGpu> gpus = pci_gpus(sysroot);
  if (std::ranges::count(gpus, hardware::kNvidiaId, &PciGpu::vendor_id) > 0) return true;
  // A virtual machine's GPU partition is not on the PCI bus, so look for the DLL. If another
  // vendor's card is present, the DLL is only a leftover.
  std::error_code error;
  return std::ranges::none_of(gpus, &PciGpu::can_compute) &&
         exists(system_directory() / conventions().cuda_library, error);
}

// Windows has no device nodes.
NvidiaNodes nvidia_nodes(const std::filesystem::path& /*sysroot*/) { return {}; }
bool is_render_node_withheld(const std::filesystem::path& /*sysroot*/, const PciGpu& /*gpu*/) {
  return false;
}
bool is_in_container(const std::filesystem::path& /*sysroot*/) { return false; }

// Windows wakes a card by itself, and takes one that stops answering out of service (code 43).
bool is_asleep(const std::filesystem::path& /*sysroot*/, const PciGpu& /*gpu*/) { return false; }

bool is_off_the_bus(const std::filesystem::path& /*sysroot*/, const PciGpu& /*gpu*/) {
  return false;
}

std::vector<PlatformGpu> platform_gpus(const std::filesystem::path& /*sysroot*/) { return {}; }

}  // namespace gpucheck::os
