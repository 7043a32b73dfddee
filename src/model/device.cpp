#include "gpucheck/model/device.hpp"

#include <charconv>

namespace gpucheck {

std::string_view name_of(DeviceType type) {
  switch (type) {
    case DeviceType::gpu:
      return "gpu";
    case DeviceType::cpu:
      return "cpu";
    case DeviceType::accelerator:
      return "accelerator";
    case DeviceType::simulator:
      return "simulator";
    case DeviceType::host:
      return "host";
  }
  return {};
}

std::string label_of(const Device& device) { return device.id + " (" + device.name + ')'; }

bool may_be_at(const Device& device, std::string_view pci_address) {
  if (!device.pci_address) return false;
  const bool may_lack_domain = device.pci_address->starts_with("0000:") &&
                               device.platform.value_or("").starts_with("AMD Accelerated");
  return pci_address.ends_with(device.pci_address->substr(may_lack_domain ? 4 : 0));
}

std::string device_id(DeviceIndex index) {
  return std::to_string(index.platform) + ':' + std::to_string(index.device);
}

std::optional<DeviceIndex> parse_device_id(std::string_view id) {
  const char* const end = id.data() + id.size();
  DeviceIndex index;
  const auto first = std::from_chars(id.data(), end, index.platform);
  if (first.ec != std::errc() || first.ptr == end || *first.ptr != ':') return std::nullopt;
  const auto second = std::from_chars(first.ptr + 1, end, index.device);
  if (second.ec != std::errc() || second.ptr != end) return std::nullopt;
  return index;
}

}  // namespace gpucheck
