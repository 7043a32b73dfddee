#pragma once

#include "../rules.hpp"
#include "gpucheck/doctor/windows/rules.hpp"

namespace gpucheck::doctor::opencl {

/// For a driver that the loader passes over, though it shows this device when loaded by name.
Fault registration_fault(const Evidence& evidence, const Driver& driver, const Device& shown);
Fault device_not_listed(const Evidence& evidence, const Driver& driver, const os::PciGpu& gpu);

}  // namespace gpucheck::doctor::opencl
