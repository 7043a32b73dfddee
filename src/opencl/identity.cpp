#include "identity.hpp"

#include <fmt/format.h>

namespace gpucheck::opencl {
namespace {

std::string pci_text(std::uint64_t domain, std::uint64_t bus, std::uint64_t device,
                     std::uint64_t function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

std::optional<std::string> nvidia_pci_address(cl_device_id device) {
  const auto bus = ask(device, CL_DEVICE_PCI_BUS_ID_NV).number();
  const auto slot = ask(device, CL_DEVICE_PCI_SLOT_ID_NV).number();
  if (!bus || !slot) return std::nullopt;
  // Old drivers refuse the domain query. The slot is the device's number.
  return pci_text(ask(device, CL_DEVICE_PCI_DOMAIN_ID_NV).number().value_or(0), *bus, *slot, 0);
}

}  // namespace

std::optional<std::string> khronos_pci_address(const Answer& answer) {
  const auto parts = answer.list<cl_uint>();
  if (parts.size() != 4) return std::nullopt;
  return pci_text(parts[0], parts[1], parts[2], parts[3]);
}

std::optional<std::string> amd_pci_address(const Answer& answer) {
  constexpr cl_uint kPcieTopology = 1;
  const auto bytes = answer.list<unsigned char>();  // declared as signed, but bus c1 is not -63
  if (bytes.size() != 24 || answer.list<cl_uint>()[0] != kPcieTopology) return std::nullopt;
  return pci_text(0, bytes[21], bytes[22], bytes[23]);
}

std::optional<std::string> uuid_text(const Answer& answer) {
  if (answer.bytes.size() != CL_UUID_SIZE_KHR) return std::nullopt;
  if (answer.bytes.find_first_not_of('\0') == std::string::npos) return std::nullopt;
  std::string text = fmt::format("{:02x}", fmt::join(answer.list<unsigned char>(), ""));
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

std::optional<std::string> pci_address_of(cl_device_id device) {
  std::optional<std::string> address;
  if (has_extension(device, kPciBusInfo)) {
    address = khronos_pci_address(ask(device, CL_DEVICE_PCI_BUS_INFO_KHR));
  }
  if (!address && has_extension(device, kNvidiaAttributes)) address = nvidia_pci_address(device);
  if (!address && has_extension(device, kAmdAttributes)) {
    address = amd_pci_address(ask(device, CL_DEVICE_TOPOLOGY_AMD));
  }
  return address;
}

}  // namespace gpucheck::opencl
