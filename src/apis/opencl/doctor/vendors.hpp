#pragma once

// How to tell whose driver something is, and which cards it can drive.

#include <optional>
#include <string>
#include <vector>

#include "evidence.hpp"

namespace gpucheck::doctor::opencl {

/// From the name of a library or of an .icd file.
DriverVendor vendor_of_file(std::string_view path);
DriverVendor driver_vendor_of(const Device& device);
/// The card maker's own driver.
DriverVendor driver_vendor_of(Vendor vendor);
/// The maker of the only cards that this driver can drive; nothing for other drivers.
std::optional<Vendor> card_vendor_of(DriverVendor vendor);

/// "NVIDIA".
const char* name_of(DriverVendor vendor);

bool can_drive(DriverVendor driver, const os::PciGpu& gpu);

/// The driver that shows this device, or null.
const Driver* driver_of(const Device& device, const Evidence& evidence);

/// The device nodes that a driver with no PCI card must open.
std::vector<std::string> nodes_of_driver(DriverVendor vendor, const HostEnvironment& host);

}  // namespace gpucheck::doctor::opencl
