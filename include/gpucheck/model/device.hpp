#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gpucheck {

/// A simulator or software rasteriser is `simulator`, whatever type it claims.
enum class DeviceType { gpu, cpu, accelerator, simulator, host };

std::string_view name_of(DeviceType type);

/// The answer to one OpenCL query: a value, or the reason why there is none.
struct Property {
  using Value =
      std::variant<std::monostate, bool, std::uint64_t, std::string, std::vector<std::uint64_t>>;

  std::string name;
  Value value;
  std::optional<std::string> error;
};

struct Platform {
  unsigned index = 0;
  std::string name;
  std::optional<std::string> vendor;
  std::optional<std::string> version;
  std::optional<std::string> error;  ///< why its devices could not be listed
};

/// An OpenCL device's place in the loader's lists.
struct DeviceIndex {
  unsigned platform = 0;
  unsigned device = 0;

  bool operator==(const DeviceIndex&) const = default;
};

/// The way to a device when the drivers cannot be loaded together: through its own driver alone.
struct Detour {
  std::string library;
  DeviceIndex index;
};

inline constexpr std::string_view kHostId = "host";

struct Device {
  std::string id;  ///< "PLATFORM:DEVICE", or kHostId
  std::string name;
  DeviceType type = DeviceType::accelerator;
  std::optional<std::string> platform;
  std::optional<std::string> vendor;
  std::optional<std::uint64_t> compute_units;  ///< threads, for the host
  std::optional<std::uint64_t> shader_cores;
  std::optional<std::uint64_t> clock_hz;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::string> driver_version;  ///< the instruction set, for the host
  std::optional<std::string> opencl_version;
  std::optional<std::string> pci_address;  ///< "0000:03:00.0"
  std::optional<std::string> uuid;
  std::optional<std::string> same_as;  ///< the id under which this card was listed first
  std::vector<Property> properties;    ///< filled on request only
  std::optional<Detour> detour;
};

/// "1:0 (NVIDIA H200)".
std::string label_of(const Device& device);

/// AMD's driver may leave out the PCI domain, which then reads as 0000 and matches any.
bool may_be_at(const Device& device, std::string_view pci_address);

std::string device_id(DeviceIndex index);
std::optional<DeviceIndex> parse_device_id(std::string_view id);

}  // namespace gpucheck
