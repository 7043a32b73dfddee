#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpucheck::os {

inline constexpr unsigned kNvidiaId = 0x10de;
inline constexpr unsigned kAmdId = 0x1002;
inline constexpr unsigned kIntelId = 0x8086;

/// A display controller or GPU on the PCI bus.
struct PciGpu {
  std::string address;  ///< "0000:03:00.0"
  unsigned vendor_id = 0;
  unsigned device_id = 0;
  std::optional<std::string> driver;       ///< the kernel driver bound to it
  std::optional<std::string> render_node;  ///< "/dev/dri/renderD128"

  /// Kept for a virtual machine.
  [[nodiscard]] bool is_passed_through() const {
    return driver == "vfio-pci" || driver == "pci-stub";
  }

  /// A server's management chip, say, can only display.
  [[nodiscard]] bool can_compute() const {
    return vendor_id == kNvidiaId || vendor_id == kAmdId || vendor_id == kIntelId;
  }
};

/// In order of address. Reads only files that do not wake a sleeping card.
std::vector<PciGpu> pci_gpus(const std::filesystem::path& sysroot);

}  // namespace gpucheck::os
