#pragma once

// OpenCL-CLHPP, as the whole project uses it. The C functions behind it are defined in
// loader.cpp and reach the system's ICD loader at run time.

// Only OpenCL 1.2 is called, but the names of later device properties are wanted too.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120

#include <CL/opencl.hpp>
#include <string>
#include <string_view>

namespace gpucheck::opencl {

/// "CL_OUT_OF_RESOURCES (-5)".
std::string error_name(cl_int code);

/// Throws DriverError, naming the call, unless `code` is CL_SUCCESS.
void check(cl_int code, std::string_view call);

}  // namespace gpucheck::opencl
