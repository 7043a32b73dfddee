#include "gpucheck/os/pci.hpp"

#include <charconv>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "gpucheck/os/system.hpp"

namespace gpucheck::os {
namespace {

unsigned hexadecimal(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with("0x")) text.remove_prefix(2);
  unsigned value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return value;
}

std::optional<PciGpu> gpu_at(const std::filesystem::path& folder) {
  const std::string uevent = read_if_possible(folder / "uevent").value_or("");
  auto ids = split(field_of(uevent, "PCI_ID", '=').value_or(""), ":");
  ids.resize(2);
  const auto number = [&](const char* file, const std::string& from_uevent) {
    return hexadecimal(read_if_possible(folder / file).value_or(from_uevent));
  };
  PciGpu gpu{printable(folder.filename().string()), number("vendor", ids[0]),
             number("device", ids[1])};

  constexpr unsigned kDisplay = 0x03;
  constexpr unsigned kAccelerator = 0x12;  // AMD's Instinct cards
  const unsigned kind = number("class", field_of(uevent, "PCI_CLASS", '=').value_or("")) >> 16;
  if (kind != kDisplay && (kind != kAccelerator || gpu.vendor_id != kAmdId)) return std::nullopt;

  std::error_code unbound;
  const auto link = read_symlink(folder / "driver", unbound);
  gpu.driver = unbound ? field_of(uevent, "DRIVER", '=') : link.filename().string();
  if (gpu.driver) gpu.driver = printable(*gpu.driver);
  for (const auto& entry : entries_of(folder / "drm")) {
    const std::string name = printable(entry.filename().string());
    if (name.starts_with("renderD")) gpu.render_node = "/dev/dri/" + name;
  }
  return gpu;
}

}  // namespace

std::vector<PciGpu> pci_gpus(const std::filesystem::path& sysroot) {
  std::vector<PciGpu> gpus;
  for (const auto& folder : entries_of(sysroot / "sys/bus/pci/devices")) {
    if (auto gpu = gpu_at(folder)) gpus.push_back(std::move(*gpu));
  }
  return gpus;
}

}  // namespace gpucheck::os
