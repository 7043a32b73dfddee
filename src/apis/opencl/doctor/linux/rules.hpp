#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "../rules.hpp"
#include "gpucheck/doctor/linux/advice.hpp"
#include "gpucheck/doctor/linux/rules.hpp"

namespace gpucheck::doctor::opencl {

// driver_libraries.cpp
/// Finds a library of this name outside the linker's path.
std::optional<std::string> find_elsewhere(const Driver& driver,
                                          const std::filesystem::path& sysroot);

// registration.cpp
/// `shown` is the wanted device if the driver, loaded alone, shows it.
std::optional<Fault> registration_fault(const Evidence& evidence, const Driver& driver,
                                        const Device* shown);
/// A path in `directory` for the driver's .icd file, which no existing registration uses.
std::string new_icd_file(const Evidence& evidence, const std::string& directory,
                         const Driver& driver);

// absence.cpp
/// For a driver that loads but lists no device for this card.
Fault device_not_listed(const Evidence& evidence, const Driver& driver, const os::PciGpu* gpu);

// packages.cpp. Where a package is not known to support this card on this release, its name is
// empty, and the description says what to look for.

Package loader_package();
/// `gpu` may be null.
Package driver_package(DriverVendor vendor, const HostEnvironment& host,
                       const os::PciGpu* gpu = nullptr);

/// How to get Mesa's rusticl, in `first_mesa` or later, and enable it for the Mesa driver `name`.
std::string use_rusticl(const HostEnvironment& host, std::string_view name,
                        std::string_view first_mesa);

}  // namespace gpucheck::doctor::opencl
