#pragma once

#include <string>

#include "gpucheck/model/device.hpp"

namespace gpucheck::render {

/// A device's name without trademarks and driver prefixes: "Intel Xeon (PoCL)".
std::string short_name(const Device& device);

}  // namespace gpucheck::render
