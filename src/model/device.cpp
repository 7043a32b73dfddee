#include "gpucheck/model/device.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "gpucheck/model/text.hpp"

namespace gpucheck {

std::string_view name_of(DeviceType type) {
  return std::array{"gpu", "cpu", "accelerator", "simulator", "host"}.at(
      static_cast<std::size_t>(type));
}

std::string_view name_of(Vendor vendor) {
  return std::array{"NVIDIA", "AMD", "Intel", ""}.at(static_cast<std::size_t>(vendor));
}

Vendor vendor_of(const Device& device) {
  const std::string name = lower_case(device.vendor.value_or(""));
  if (contains(name, "nvidia")) return Vendor::nvidia;
  if (contains(name, "advanced micro") || contains(name, "amd")) return Vendor::amd;
  return contains(name, "intel") ? Vendor::intel : Vendor::other;
}

std::optional<std::string> version_number(const std::optional<std::string>& api_version) {
  for (const std::string& word : split(api_version.value_or(""), " ")) {
    if (word[0] >= '0' && word[0] <= '9') return word;
  }
  return std::nullopt;
}

std::string_view name_of(ComputeMode mode) {
  return std::array{"default", "exclusive_process", "prohibited"}.at(
      static_cast<std::size_t>(mode));
}

std::string uuid_text(std::span<const unsigned char> bytes) {
  std::string text = fmt::format("{:02x}", fmt::join(bytes, ""));
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

bool is_same_card(const Device& one, const Device& other) {
  // Within a platform, one address can hold several devices: partitions of a card.
  if (one.id.api == other.id.api && one.id.platform == other.id.platform) return false;
  // The pack tells neither an address nor a UUID. AMD's names end in the architecture.
  if (one.platform == kCompatibilityPlatform || other.platform == kCompatibilityPlatform) {
    const auto [shorter, longer] = std::minmax(one.name, other.name);
    return one.id.api == other.id.api && (longer == shorter || longer.starts_with(shorter + " ("));
  }
  if (one.pci_address && other.pci_address) return one.pci_address == other.pci_address;
  return one.uuid && one.uuid == other.uuid;
}

std::string label_of(const Device& device) {
  return fmt::format("{} ({})", device.id, device.name);
}

bool may_be_at(const Device& device, std::string_view pci_address) {
  if (!device.pci_address) return false;
  const bool may_lack_domain = device.pci_address->starts_with("0000:") &&
                               (device.platform.value_or("").starts_with("AMD Accelerated") ||
                                device.vendor.value_or("").starts_with("Advanced Micro"));
  return pci_address.ends_with(device.pci_address->substr(may_lack_domain ? 4 : 0));
}

std::string to_string(DeviceId id) {
  if (id == kHostId) return std::string(kHostApi.name());
  if (id.api == kPlatformApi) return fmt::format("{}:{}", id.platform, id.index);
  return fmt::format("{}:{}", id.api.name(), id.index);
}

std::optional<DeviceId> parse_device_id(std::string_view text) {
  if (text == kHostApi.name()) return kHostId;
  const auto read_number = [](std::string_view digits, unsigned& number) {
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, number);
    return error == std::errc() && stop == end;
  };
  const std::size_t colon = text.find(':');
  DeviceId id;
  if (colon == std::string_view::npos || !read_number(text.substr(colon + 1), id.index))
    return std::nullopt;
  if (read_number(text.substr(0, colon), id.platform)) return id;
  const auto api = parse_api(text.substr(0, colon));
  if (!api || api == kHostApi || api == kPlatformApi) return std::nullopt;
  return DeviceId{*api, 0, id.index};
}

}  // namespace gpucheck
