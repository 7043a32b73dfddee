#pragma once

#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/opencl/api.hpp"

namespace gpucheck::opencl {

/// Every core property of the device's OpenCL version, and those of its vendor's extension.
std::vector<Property> read_properties(cl_device_id device);

}  // namespace gpucheck::opencl
