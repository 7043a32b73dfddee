#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpucheck/model/device.hpp"

namespace gpucheck::opencl {

/// The type that a device with these CL_DEVICE_TYPE bits and names really has.
DeviceType classify(std::uint64_t type_bits, std::string_view name, std::string_view platform);

/// FP32 cores in one multiprocessor, or nothing for an architecture that is not known here.
std::optional<unsigned> nvidia_cores_per_unit(unsigned major, unsigned minor);

}  // namespace gpucheck::opencl
