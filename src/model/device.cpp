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
