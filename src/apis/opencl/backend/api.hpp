#pragma once

// OpenCL's C API, reached through the system's ICD loader at run time. Linking the loader instead
// would keep gpucheck from starting where there is none.

// Only OpenCL 1.2 is called, but the names of later device properties are wanted too.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl_ext.h>

#include <string>
#include <string_view>

#include "gpucheck/model/errors.hpp"
#include "opencl.hpp"

namespace gpucheck::backend::opencl {

/// Null if the loader lacks the function. Throws os::LibraryError if there is no loader.
void* function_named(const char* name);

/// Throws DriverError, naming the call, unless `code` is CL_SUCCESS.
void check(cl_int code, std::string_view call, std::string log = {});

}  // namespace gpucheck::backend::opencl
