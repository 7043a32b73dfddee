#pragma once

// Identifies a driver's vendor, and the cards that the driver supports.

#include <optional>
#include <string>
#include <vector>

#include "evidence.hpp"

namespace gpucheck::doctor::opencl {

/// From the name of a library or of an .icd file.
DriverVendor vendor_of_file(std::string_view path);
DriverVendor driver_vendor_of(const Device& device);
/// The card vendor's own driver.
DriverVendor driver_vendor_of(Vendor vendor);
/// The card vendor, for a driver that supports only one vendor's cards. Empty for other drivers.
std::optional<Vendor> card_vendor_of(DriverVendor vendor);

/// "NVIDIA".
const char* name_of(DriverVendor vendor);

/// "NVIDIA OpenCL driver", which the user must not take for the whole of NVIDIA's driver.
std::string driver_title(DriverVendor vendor);

bool can_drive(DriverVendor driver, const os::PciGpu& gpu);

/// The driver that lists this device, or null.
const Driver* driver_of(const Device& device, const Evidence& evidence);

/// The device nodes that a driver with no PCI card must open.
std::vector<std::string> nodes_of_driver(DriverVendor vendor, const HostEnvironment& host);

}  // namespace gpucheck::doctor::opencl
