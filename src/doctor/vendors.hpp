#pragma once

// How to tell whose driver, device or card something is.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/doctor/evidence.hpp"

namespace gpucheck::doctor {

/// From the name of a library or of an .icd file.
DriverVendor vendor_of_file(std::string_view path);
DriverVendor driver_vendor_of(const Device& device);

/// Nothing for display adapters that cannot compute.
std::optional<DriverVendor> vendor_of(const os::PciGpu& gpu);

/// "NVIDIA".
const char* name_of(DriverVendor vendor);

bool can_drive(DriverVendor driver, const os::PciGpu& gpu);
bool is_card(const Device& device, const os::PciGpu& gpu);

/// A card that could compute, and that no OpenCL device stands for.
bool is_unlisted(const os::PciGpu& gpu, const Evidence& evidence);

/// Whether two probes saw the same device; ids differ between probes.
bool is_among(const Device& device, std::span<const Device> devices);

/// What Windows says of the card. Null on Linux.
const os::Adapter* adapter_of(const Evidence& evidence, const os::PciGpu& gpu);

/// The driver that shows this device, or null.
const Driver* driver_of(const Device& device, const Evidence& evidence);

/// The nodes that a compute driver must open for this card, or for a driver with no PCI card.
std::vector<std::string> nodes_needed(const os::PciGpu& gpu);
std::vector<std::string> nodes_needed(DriverVendor vendor, const HostEnvironment& host);

/// NVIDIA's driver also has a node for each card, in an order that sysfs does not tell.
std::vector<std::string> nvidia_card_nodes(const Evidence& evidence);
std::size_t unlisted_nvidia_cards(const Evidence& evidence);

}  // namespace gpucheck::doctor
