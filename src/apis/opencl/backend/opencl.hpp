#pragma once

// What the OpenCL backend offers to the rest of its folder, without OpenCL's headers.

#include <memory>
#include <string>

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/backend/inventory.hpp"

namespace gpucheck::backend::opencl {

inline constexpr Api kApi = kPlatformApi;

/// Windows' loader cannot be told to load one driver alone. A worker that has this variable
/// bypasses the loader, and calls the driver that the variable names.
inline constexpr const char* kOnlyDriverVariable = "GPUCHECK_OPENCL_DRIVER";

/// "CL_OUT_OF_RESOURCES (-5)".
std::string error_name(int code);

/// Loads every driver into this process. Throws DriverError if the platforms cannot be listed.
Inventory take_inventory(bool with_properties);

std::unique_ptr<Context> open(DeviceId device);

}  // namespace gpucheck::backend::opencl
