#pragma once

// The file format of --dump and --load. A raw driver binary does not identify its device, and
// drivers crash on corrupt ones. So gpucheck stores binaries in a container that it validates
// first.

#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/device.hpp"

namespace gpucheck::runner {

struct SavedKernel {
  std::string device;  ///< from kernel_key()
  std::string binary;
};

using SavedKernels = std::vector<SavedKernel>;

/// Devices with the same key can run each other's binaries.
std::string kernel_key(const Device& device);

/// Throws UsageError if there is none for this device.
const SavedKernel& kernel_for(const SavedKernels& kernels, const Device& device);

/// `source` is what they were built from.
std::string pack(const SavedKernels& kernels, std::string_view source);

/// Throws UsageError, giving the cause, for anything but what pack() wrote for this source.
SavedKernels unpack(std::string_view file, std::string_view source);

}  // namespace gpucheck::runner
