#include "opencl.hpp"

#include "gpucheck/hardware/architectures.hpp"
#include "gpucheck/model/errors.hpp"
#include "query.hpp"

namespace gpucheck::backend::opencl {
namespace {

// Drivers return 0 for an unknown value.
std::optional<std::uint64_t> positive(cl_device_id device, cl_device_info key) {
  const auto value = query_info(device, key).number();
  return value > 0U ? value : std::nullopt;
}

std::optional<std::uint64_t> cores_per_unit(cl_device_id device, const std::string& architecture) {
  const auto known = hardware::find_architecture(architecture);
  if (known && known->fp32_cores > 0) return known->fp32_cores;
  if (has_extension(device, kAmdAttributes)) {
    const auto simds = positive(device, CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD);
    const auto lanes = positive(device, CL_DEVICE_SIMD_WIDTH_AMD);
    const auto slots = positive(device, CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD);
    if (simds && lanes && slots) return *simds * *lanes * *slots;
  }
  return std::nullopt;
}

std::string display_name(cl_device_id device) {
  std::string name = query_info(device, CL_DEVICE_NAME).text().value_or("");
  if (name.empty()) name = "unnamed device";
  // AMD's name is only the architecture, such as gfx1100.
  if (has_extension(device, kAmdAttributes)) {
    const std::string board = query_info(device, CL_DEVICE_BOARD_NAME_AMD).text().value_or("");
    if (!board.empty()) return board + " (" + name + ')';
  }
  return name;
}

Device describe(cl_device_id handle, DeviceId index, const Platform& platform) {
  Device device{.id = index, .name = display_name(handle)};
  device.type =
      classify(query_info(handle, CL_DEVICE_TYPE).number().value_or(0), device.name, platform.name);
  device.platform = platform.name;
  device.vendor = query_info(handle, CL_DEVICE_VENDOR).text();
  device.compute_units = positive(handle, CL_DEVICE_MAX_COMPUTE_UNITS);
  device.architecture = architecture_of(handle);
  const std::string architecture = device.architecture.value_or("");
  if (const auto cores = cores_per_unit(handle, architecture);
      cores && device.compute_units && device.type == DeviceType::gpu) {
    device.shader_cores = *cores * *device.compute_units;
    device.special_function_units =
        hardware::special_function_units(architecture, *device.compute_units);
  }
  if (const auto megahertz = positive(handle, CL_DEVICE_MAX_CLOCK_FREQUENCY)) {
    device.clock_hz = *megahertz * 1'000'000;
  }
  device.memory_bytes = positive(handle, CL_DEVICE_GLOBAL_MEM_SIZE);
  device.driver_version = query_info(handle, CL_DRIVER_VERSION).text();
  device.api_version = query_info(handle, CL_DEVICE_VERSION).text();
  device.pci_address = pci_address_of(handle);
  if (has_extension(handle, kDeviceUuid))
    device.uuid = uuid_text(query_info(handle, CL_DEVICE_UUID_KHR));
  return device;
}

}  // namespace

Inventory take_inventory(bool with_properties) {
  Inventory inventory;
  for (cl_platform_id handle : list_platforms()) {
    Platform platform{
        .index = static_cast<unsigned>(inventory.platforms.size()),
        .name = query_info(handle, CL_PLATFORM_NAME).text().value_or("unnamed platform"),
        .vendor = query_info(handle, CL_PLATFORM_VENDOR).text(),
        .version = query_info(handle, CL_PLATFORM_VERSION).text()};
    try {
      unsigned position = 0;
      for (cl_device_id device : list_devices(handle)) {
        inventory.devices.push_back(describe(device, {kApi, platform.index, position++}, platform));
        if (with_properties) inventory.devices.back().properties = read_properties(device);
      }
    } catch (const DriverError& error) {
      platform.error = error.what();
    }
    inventory.platforms.push_back(platform);
  }
  return inventory;
}

}  // namespace gpucheck::backend::opencl
