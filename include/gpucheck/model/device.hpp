#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gpucheck/model/api.hpp"

namespace gpucheck {

/// A device's place in its API's lists.
struct DeviceId {
  Api api = kPlatformApi;
  unsigned platform = 0;
  unsigned index = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): of the comparison with 0 that this implies
  auto operator<=>(const DeviceId&) const = default;
};

inline constexpr DeviceId kHostId{kHostApi};

/// "1:0", "cuda:0" or "host".
std::string to_string(DeviceId id);
std::optional<DeviceId> parse_device_id(std::string_view text);

/// A simulator or software rasteriser is `simulator`, whatever type it claims.
enum class DeviceType { gpu, cpu, accelerator, simulator, host };

std::string_view name_of(DeviceType type);

/// The answer to one query: a value, or the reason why there is none.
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

/// The way to a device when the drivers cannot be loaded together: through its own driver alone.
struct IsolatedDriver {
  std::string library;
  DeviceId id;  ///< as a worker then sees it
};

/// How many processes may have a context on an NVIDIA card: any number, one, or none.
enum class ComputeMode { shared, exclusive_process, prohibited };

std::string_view name_of(ComputeMode mode);

struct Device {
  DeviceId id;
  std::string name;
  DeviceType type = DeviceType::accelerator;
  std::optional<std::string> platform;
  std::optional<std::string> vendor;
  std::optional<std::uint64_t> compute_units;  ///< threads, for the host
  std::optional<std::uint64_t> shader_cores;
  std::optional<std::uint64_t> special_function_units;  ///< for exponentials, logarithms and roots
  std::optional<std::uint64_t> clock_hz;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::string> driver_version;  ///< the instruction set, for the host
  std::optional<std::string> api_version;     ///< that its driver supports, in the driver's words
  std::optional<std::string> pci_address;     ///< "0000:03:00.0"
  std::optional<std::string> uuid;
  std::optional<DeviceId> same_as;   ///< the id under which this card was listed first
  std::vector<Property> properties;  ///< filled on request only
  std::optional<IsolatedDriver> isolated_driver;
  std::optional<std::string> architecture;  ///< "sm_90", "gfx1100"
  std::optional<ComputeMode> compute_mode;
};

enum class Vendor { nvidia, amd, intel, other };

/// "NVIDIA"; empty for `other`.
std::string_view name_of(Vendor vendor);
/// Who made the hardware, by what the driver says.
Vendor vendor_of(const Device& device);

/// "3.0" for the `api_version` "OpenCL 3.0 CUDA".
std::optional<std::string> version_number(const std::optional<std::string>& api_version);

/// In groups of 8, 4, 4, 4 and 12 digits.
std::string uuid_text(std::span<const unsigned char> bytes);

/// The platform of Microsoft's OpenCL Compatibility Pack, which runs on Direct3D 12.
inline constexpr std::string_view kCompatibilityPlatform = "OpenCLOn12";

/// Whether two devices of different platforms or APIs stand for one card.
bool is_same_card(const Device& one, const Device& other);

/// "1:0 (NVIDIA H200)".
std::string label_of(const Device& device);

/// AMD's driver may leave out the PCI domain, which then reads as 0000 and matches any.
bool may_be_at(const Device& device, std::string_view pci_address);

}  // namespace gpucheck

template <>
struct fmt::formatter<gpucheck::DeviceId> : formatter<string_view> {
  auto format(gpucheck::DeviceId id, format_context& context) const {
    return formatter<string_view>::format(gpucheck::to_string(id), context);
  }
};
