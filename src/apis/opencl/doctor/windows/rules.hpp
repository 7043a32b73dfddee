#pragma once

#include "../rules.hpp"
#include "gpucheck/doctor/windows/rules.hpp"

namespace gpucheck::doctor::opencl {

/// For a driver that the loader skips, although it lists this device when it is loaded directly.
Fault registration_fault(const Evidence& evidence, const Driver& driver, const Device& shown);
Fault device_not_listed(const Evidence& evidence, const Driver& driver, const os::PciGpu& gpu);

}  // namespace gpucheck::doctor::opencl
