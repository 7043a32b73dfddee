#pragma once

// What OpenCL has no query for: the registers that a compiler gave each kernel.

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace gpucheck::occupancy {

struct CompilerReport {
  std::optional<unsigned> registers, scalar_registers, spilled_bytes, local_memory_bytes, warp_size;
};

using CompilerReports = std::map<std::string, CompilerReport>;  ///< by kernel name

/// From the build log under -cl-nv-verbose.
CompilerReports read_ptxas_log(std::string_view log);

/// From the metadata note of an AMD code object. Empty for any other bytes.
CompilerReports read_amd_code_object(std::string_view binary);

}  // namespace gpucheck::occupancy
