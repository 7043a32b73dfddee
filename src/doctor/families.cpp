#include "families.hpp"

#include <algorithm>
#include <array>

#include "gpucheck/model/text.hpp"

namespace gpucheck::doctor {
namespace {

using Signs = std::initializer_list<std::pair<const char*, Family>>;

Family first_sign_in(const std::string& text, Signs signs) {
  for (const auto& [sign, family] : signs) {
    if (contains(lower_case(text), sign)) return family;
  }
  return Family::other;
}

Family maker_of_hardware(const Device& device) {
  return first_sign_in(device.vendor.value_or(""), {{"nvidia", Family::nvidia},
                                                    {"advanced micro", Family::amd},
                                                    {"amd", Family::amd},
                                                    {"intel", Family::intel}});
}

}  // namespace

Family family_of_file(std::string_view path) {
  return first_sign_in(std::filesystem::path(path).filename(), {{"nvidia", Family::nvidia},
                                                                {"amdocl", Family::amd},
                                                                {"igdrcl", Family::intel},
                                                                {"intel.icd", Family::intel},
                                                                {"rusticl", Family::mesa},
                                                                {"mesa", Family::mesa},
                                                                {"mali", Family::mali},
                                                                {"pocl", Family::pocl}});
}

Family family_of(const Device& device) {
  return first_sign_in(device.platform.value_or(""), {{"nvidia", Family::nvidia},
                                                      {"amd accelerated", Family::amd},
                                                      {"graphics", Family::intel},
                                                      {"rusticl", Family::mesa},
                                                      {"clover", Family::mesa},
                                                      {"arm platform", Family::mali},
                                                      {"portable computing", Family::pocl}});
}

std::optional<Family> family_of(const os::PciGpu& gpu) {
  if (!gpu.can_compute()) return std::nullopt;
  if (gpu.vendor_id == os::kNvidiaId) return Family::nvidia;
  return gpu.vendor_id == os::kAmdId ? Family::amd : Family::intel;
}

const char* maker_of(Family family) {
  constexpr std::array kMakers = {"NVIDIA", "AMD", "Intel", "Mesa", "Mali", "PoCL", "OpenCL"};
  return kMakers.at(static_cast<std::size_t>(family));
}

bool can_drive(Family driver, const os::PciGpu& gpu) {
  const auto maker = family_of(gpu);
  return driver == maker || (driver == Family::mesa && maker && gpu.driver != "nvidia");
}

bool is_card(const Device& device, const os::PciGpu& gpu) {
  if (device.type != DeviceType::gpu) return false;
  if (!device.pci_address) return maker_of_hardware(device) == family_of(gpu);
  return may_be_at(device, gpu.address);
}

bool is_unlisted(const os::PciGpu& gpu, const Evidence& evidence) {
  return gpu.can_compute() &&
         std::none_of(evidence.devices.begin(), evidence.devices.end(),
                      [&](const Device& device) { return is_card(device, gpu); });
}

bool is_among(const Device& device, std::span<const Device> devices) {
  return std::any_of(devices.begin(), devices.end(), [&](const Device& other) {
    return other.name == device.name && other.platform == device.platform &&
           other.type == device.type && other.pci_address == device.pci_address;
  });
}

const Driver* driver_of(const Device& device, const Evidence& evidence) {
  for (const Driver& driver : evidence.drivers) {
    if (driver.standing == Standing::registered && driver.alone &&
        is_among(device, driver.alone->inventory.devices)) {
      return &driver;
    }
  }
  return nullptr;
}

std::vector<std::string> nodes_needed(const os::PciGpu& gpu) {
  if (gpu.driver == "nvidia") return nodes_needed(Family::nvidia, {});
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
  return std::count_if(evidence.gpus.begin(), evidence.gpus.end(), [&](const os::PciGpu& gpu) {
    return gpu.driver == "nvidia" && is_unlisted(gpu, evidence);
  });
}

std::vector<std::string> nodes_needed(Family family, const Setting& setting) {
  if (family == Family::mali) return {"/dev/mali0"};
  if (setting.in_wsl && family != Family::pocl && family != Family::other) return {"/dev/dxg"};
  if (family == Family::nvidia) return {"/dev/nvidiactl", "/dev/nvidia-uvm"};
  return {};
}

}  // namespace gpucheck::doctor
