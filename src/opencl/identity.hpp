#pragma once

// What tells one physical card from another.

#include <optional>
#include <string>

#include "query.hpp"

namespace gpucheck::opencl {

/// Each gives nothing for an answer that names no PCI address or UUID.
std::optional<std::string> khronos_pci_address(const Answer& answer);
std::optional<std::string> amd_pci_address(const Answer& answer);
std::optional<std::string> uuid_text(const Answer& answer);

/// By whichever extension the device offers.
std::optional<std::string> pci_address_of(cl_device_id device);

}  // namespace gpucheck::opencl
