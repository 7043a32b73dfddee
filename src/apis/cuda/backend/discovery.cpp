#include <fmt/format.h>

#include "api.hpp"
#include "gpucheck/hardware/architectures.hpp"
#include "gpucheck/hardware/toolkits.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/conventions.hpp"

namespace gpucheck::backend::cuda {
namespace {

std::string uuid_of(int device) {
  // Only cuDeviceGetUuid_v2 distinguishes MIG instances.
  auto* const later = os::SharedLibrary(os::conventions().cuda_library)
                          .function<decltype(driver::cuDeviceGetUuid_v2)>("cuDeviceGetUuid_v2");
  driver::Uuid uuid{};
  check((later != nullptr ? later : GPUCHECK_CU(cuDeviceGetUuid))(&uuid, device),
        "cuDeviceGetUuid");
  return uuid_text(uuid);
}

ComputeMode compute_mode_of(int device) {
  const unsigned mode = attribute_of(device, driver::COMPUTE_MODE);
  if (mode == driver::COMPUTEMODE_PROHIBITED) return ComputeMode::prohibited;
  return mode == driver::COMPUTEMODE_EXCLUSIVE_PROCESS ? ComputeMode::exclusive_process
                                                       : ComputeMode::shared;
}

std::vector<Property> properties_of(int device) {
#define GPUCHECK_ATTRIBUTE_ENTRY(name, value) std::pair("CU_DEVICE_ATTRIBUTE_" #name, value),
  std::vector<Property> properties;
  for (const auto& [name, attribute] : {GPUCHECK_CUDA_ATTRIBUTES(GPUCHECK_ATTRIBUTE_ENTRY)}) {
    int value = 0;
    const driver::Result code = GPUCHECK_CU(cuDeviceGetAttribute)(&value, attribute, device);
    properties.push_back(code == driver::SUCCESS ? Property{name, static_cast<std::uint64_t>(value)}
                                                 : Property{name, {}, error_name(code)});
  }
#undef GPUCHECK_ATTRIBUTE_ENTRY
  return properties;
}

Device describe(unsigned ordinal, bool with_properties) {
  int handle = 0;
  GPUCHECK_CU_CALL(cuDeviceGet, &handle, static_cast<int>(ordinal));
  std::size_t memory_bytes = 0;
  GPUCHECK_CU_CALL(cuDeviceTotalMem_v2, &memory_bytes, handle);

  Device device{.id = {kApi, 0, ordinal},
                .name = device_name(handle),
                .type = DeviceType::gpu,
                .platform = "CUDA",
                .vendor = "NVIDIA Corporation",
                .compute_units = attribute_of(handle, driver::MULTIPROCESSOR_COUNT),
                .memory_bytes = memory_bytes};
  device.architecture = architecture_of(handle);
  if (const auto known = hardware::find_architecture(device.architecture.value_or("")))
    device.shader_cores = known->fp32_cores * *device.compute_units;
  device.special_function_units =
      hardware::special_function_units(device.architecture.value_or(""), *device.compute_units);
  if (const std::uint64_t kilohertz = attribute_of(handle, driver::CLOCK_RATE); kilohertz > 0)
    device.clock_hz = 1000 * kilohertz;
  device.pci_address = fmt::format(
      "{:04x}:{:02x}:{:02x}.0", attribute_of(handle, driver::PCI_DOMAIN_ID),
      attribute_of(handle, driver::PCI_BUS_ID), attribute_of(handle, driver::PCI_DEVICE_ID));
  device.uuid = uuid_of(handle);
  device.compute_mode = compute_mode_of(handle);
  if (with_properties) device.properties = properties_of(handle);
  return device;
}

}  // namespace

unsigned attribute_of(int device, driver::Attribute attribute) {
  int value = 0;
  GPUCHECK_CU_CALL(cuDeviceGetAttribute, &value, attribute, device);
  return static_cast<unsigned>(value);
}

std::string device_name(int device) {
  std::array<char, 257> name{};
  GPUCHECK_CU_CALL(cuDeviceGetName, name.data(), 256, device);
  return printable(name.data());
}

std::optional<std::string> architecture_of(int device) {
  return hardware::nvidia_architecture(attribute_of(device, driver::COMPUTE_CAPABILITY_MAJOR),
                                       attribute_of(device, driver::COMPUTE_CAPABILITY_MINOR));
}

Inventory take_inventory(bool with_properties) {
  Inventory inventory;
  DriverState& facts = inventory.driver;
  if (int version = 0; GPUCHECK_CU(cuDriverGetVersion)(&version) == driver::SUCCESS)
    facts.version = version;
  if (const driver::Result code = GPUCHECK_CU(cuInit)(0); code != driver::SUCCESS) {
    facts.init_error = "cuInit returned " + error_name(code);
    facts.init_error_kind = kind_of(code);
    return inventory;
  }
  int count = 0;
  GPUCHECK_CU_CALL(cuDeviceGetCount, &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    inventory.devices.push_back(describe(ordinal, with_properties));
    inventory.devices.back().api_version = hardware::cuda_version_text(facts.version);
  }
  return inventory;
}

}  // namespace gpucheck::backend::cuda
