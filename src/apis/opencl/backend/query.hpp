#pragma once

// Device queries, and the device type and identity derived from them. This uses the C API: CLHPP
// trusts the size that a driver reports, and retains each device, which OpenCL 1.1 cannot do.

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api.hpp"
#include "gpucheck/model/device.hpp"

// Parts of NVIDIA's and AMD's extensions that some versions of the Khronos headers lack.
#ifndef CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV
#define CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV 0x4007
#endif
#ifndef CL_DEVICE_PCI_BUS_ID_NV
#define CL_DEVICE_PCI_BUS_ID_NV 0x4008
#define CL_DEVICE_PCI_SLOT_ID_NV 0x4009
#endif
#ifndef CL_DEVICE_PCI_DOMAIN_ID_NV
#define CL_DEVICE_PCI_DOMAIN_ID_NV 0x400A
#endif

namespace gpucheck::backend::opencl {

inline constexpr std::string_view kNvidiaAttributes = "cl_nv_device_attribute_query";
inline constexpr std::string_view kAmdAttributes = "cl_amd_device_attribute_query";
inline constexpr std::string_view kPciBusInfo = "cl_khr_pci_bus_info";
inline constexpr std::string_view kDeviceUuid = "cl_khr_device_uuid";

/// The result of a query. Each accessor returns nothing if the query failed or the size is wrong.
struct InfoResult {
  cl_int error = CL_SUCCESS;
  std::string bytes;

  [[nodiscard]] std::optional<std::string> text() const;
  [[nodiscard]] std::optional<std::uint64_t> number() const;

  template <class T>
  [[nodiscard]] std::vector<T> list() const {
    std::vector<T> items(bytes.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
    return items;
  }
};

/// For any of the clGet*Info functions; `subject` is its parameters up to the key.
template <class Function, class... Subject>
InfoResult query_with(Function function, Subject... subject) {
  constexpr std::size_t kMaxResultBytes = 16 << 20;
  std::size_t size = 0;
  if (const cl_int error = function(subject..., 0, nullptr, &size)) return {error};
  if (size > kMaxResultBytes) return {CL_OUT_OF_HOST_MEMORY};
  std::string bytes(size, '\0');
  if (size == 0) return {};
  if (const cl_int error = function(subject..., size, bytes.data(), nullptr)) return {error};
  return {CL_SUCCESS, bytes};
}

InfoResult query_info(cl_platform_id platform, cl_platform_info key);
InfoResult query_info(cl_device_id device, cl_device_info key);

bool has_extension(cl_device_id device, std::string_view name);

/// "sm_90" or "gfx1100".
std::optional<std::string> architecture_of(cl_device_id device);

/// Empty, not an error, where there are none.
std::vector<cl_platform_id> list_platforms();
std::vector<cl_device_id> list_devices(cl_platform_id platform);

/// The type that a device with these CL_DEVICE_TYPE bits and names really has.
DeviceType classify(std::uint64_t type_bits, std::string_view name, std::string_view platform);

/// Each returns nothing if the result holds no PCI address or UUID.
std::optional<std::string> khronos_pci_address(const InfoResult& info);
std::optional<std::string> amd_pci_address(const InfoResult& info);
std::optional<std::string> uuid_text(const InfoResult& info);

/// Uses whichever PCI extension the device supports.
std::optional<std::string> pci_address_of(cl_device_id device);

/// Every core property of the device's OpenCL version, and those of its vendor's extension.
std::vector<Property> read_properties(cl_device_id device);

}  // namespace gpucheck::backend::opencl
