#pragma once

// What the CUDA backend offers to the rest of its folder.

#include <memory>
#include <string>

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/backend/inventory.hpp"

namespace gpucheck::backend::cuda {

inline constexpr Api kApi{"cuda"};

/// "CUDA_ERROR_NO_DEVICE (100)".
std::string error_name(int code);
DriverErrorKind kind_of(int code);

/// Lists the devices without creating a context. The driver version is 13020 for CUDA 13.2.
Inventory take_inventory(bool with_properties);

std::unique_ptr<Context> open(DeviceId device);

}  // namespace gpucheck::backend::cuda
