#include "vendors.hpp"

#include <algorithm>
#include <array>

#include "gpucheck/model/text.hpp"

namespace gpucheck::doctor {
namespace {

using Signs = std::initializer_list<std::pair<const char*, DriverVendor>>;

DriverVendor first_sign_in(const std::string& text, Signs signs) {
  for (const auto& [sign, vendor] : signs) {
    if (contains(lower_case(text), sign)) return vendor;
  }
  return DriverVendor::other;
}

DriverVendor hardware_vendor(const Device& device) {
  return first_sign_in(device.vendor.value_or(""), {{"nvidia", DriverVendor::nvidia},
                                                    {"advanced micro", DriverVendor::amd},
                                                    {"amd", DriverVendor::amd},
                                                    {"intel", DriverVendor::intel}});
}

}  // namespace

DriverVendor vendor_of_file(std::string_view path) {
  return first_sign_in(std::filesystem::path(path).filename().string(),
                       {{"nvidia", DriverVendor::nvidia},
                        {"nvopencl", DriverVendor::nvidia},
                        {"amdocl", DriverVendor::amd},
                        {"intelopencl", DriverVendor::intel},
                        {"igdrcl", DriverVendor::intel},
                        {"intel.icd", DriverVendor::intel},
                        {"rusticl", DriverVendor::mesa},
                        {"mesa", DriverVendor::mesa},
                        {"mali", DriverVendor::mali},
                        {"pocl", DriverVendor::pocl}});
}

DriverVendor driver_vendor_of(const Device& device) {
  return first_sign_in(device.platform.value_or(""), {{"nvidia", DriverVendor::nvidia},
                                                      {"amd accelerated", DriverVendor::amd},
                                                      {"graphics", DriverVendor::intel},
                                                      {"rusticl", DriverVendor::mesa},
                                                      {"clover", DriverVendor::mesa},
                                                      {"arm platform", DriverVendor::mali},
                                                      {"portable computing", DriverVendor::pocl}});
}

std::optional<DriverVendor> vendor_of(const os::PciGpu& gpu) {
  if (!gpu.can_compute()) return std::nullopt;
  if (gpu.vendor_id == hardware::kNvidiaId) return DriverVendor::nvidia;
  return gpu.vendor_id == hardware::kAmdId ? DriverVendor::amd : DriverVendor::intel;
}

const char* name_of(DriverVendor vendor) {
  constexpr std::array kMakers = {"NVIDIA", "AMD", "Intel", "Mesa", "Mali", "PoCL", "OpenCL"};
  return kMakers.at(static_cast<std::size_t>(vendor));
}

bool can_drive(DriverVendor driver, const os::PciGpu& gpu) {
  const auto card_vendor = vendor_of(gpu);
  return driver == card_vendor ||
         (driver == DriverVendor::mesa && card_vendor && gpu.driver != "nvidia" &&
          gpu.generation() != hardware::Generation::amd_instinct);
}

bool is_card(const Device& device, const os::PciGpu& gpu) {
  if (device.type != DeviceType::gpu) return false;
  if (!device.pci_address) return hardware_vendor(device) == vendor_of(gpu);
  return may_be_at(device, gpu.address);
}

bool is_unlisted(const os::PciGpu& gpu, const Evidence& evidence) {
  return gpu.can_compute() && std::ranges::none_of(evidence.devices, [&](const Device& device) {
           return is_card(device, gpu);
         });
}

bool is_among(const Device& device, std::span<const Device> devices) {
  return std::ranges::any_of(devices, [&](const Device& other) {
    return other.name == device.name && other.platform == device.platform &&
           other.type == device.type && other.pci_address == device.pci_address;
  });
}

const os::Adapter* adapter_of(const Evidence& evidence, const os::PciGpu& gpu) {
  const auto found = std::ranges::find_if(evidence.adapters, [&](const os::Adapter& adapter) {
    return adapter.pci_address == gpu.address && adapter.device_id == gpu.device_id;
  });
  return found != evidence.adapters.end() ? &*found : nullptr;
}

const Driver* driver_of(const Device& device, const Evidence& evidence) {
  for (const Driver& driver : evidence.drivers) {
    if (driver.icd_state == IcdState::registered && driver.alone &&
        is_among(device, driver.alone->inventory.devices)) {
      return &driver;
    }
  }
  return nullptr;
}

std::vector<std::string> nodes_needed(const os::PciGpu& gpu) {
  if (gpu.driver == "nvidia") return nodes_needed(DriverVendor::nvidia, {});
  std::vector<std::string> nodes;
  if (gpu.render_node) nodes.push_back(*gpu.render_node);
  if (gpu.driver == "amdgpu") nodes.emplace_back("/dev/kfd");
  return nodes;
}

std::vector<std::string> nvidia_card_nodes(const Evidence& evidence) {
  std::vector<std::string> nodes;
  for (const os::PciGpu& gpu : evidence.gpus) {
    if (gpu.driver == "nvidia") nodes.push_back("/dev/nvidia" + std::to_string(nodes.size()));
  }
  return nodes;
}

std::size_t unlisted_nvidia_cards(const Evidence& evidence) {
  return std::ranges::count_if(evidence.gpus, [&](const os::PciGpu& gpu) {
    return gpu.has_nvidia_driver() && is_unlisted(gpu, evidence);
  });
}

std::vector<std::string> nodes_needed(DriverVendor vendor, const HostEnvironment& host) {
  if (vendor == DriverVendor::mali) return {"/dev/mali0"};
  if (host.in_wsl && vendor != DriverVendor::pocl && vendor != DriverVendor::other)
    return {"/dev/dxg"};
  if (vendor == DriverVendor::nvidia) return {"/dev/nvidiactl", "/dev/nvidia-uvm"};
  return {};
}

}  // namespace gpucheck::doctor
