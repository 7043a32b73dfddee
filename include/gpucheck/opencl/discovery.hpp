#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/device.hpp"

namespace gpucheck::opencl {

inline constexpr const char* kLoaderName = "libOpenCL.so.1";

struct Inventory {
  std::vector<Platform> platforms;
  std::vector<Device> devices;
};

/// Loads every driver into this process, so only a worker may call it. Throws DriverError if the
/// platforms cannot be listed.
Inventory take_inventory(bool with_properties);

}  // namespace gpucheck::opencl
