#pragma once

#include <string>
#include <string_view>

namespace gpucheck::opencl {

/// Replaces each `#include "NAME"` line by that file of kernels/, which the build embeds.
std::string with_includes(std::string_view source);

/// A file of kernels/, ready to build.
std::string kernel_source(std::string_view name);

}  // namespace gpucheck::opencl
