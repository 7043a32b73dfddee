#pragma once

// An `occupancy` worker is told its device, and then answers:
//   {"architecture": null}    ->  its name or null, once the device is open
//   {"build": BuildRequest}   ->  Built
//   {"chains": ChainRequest}  ->  operations per second, or null if the result was wrong

#include "gpucheck/model/json.hpp"
#include "gpucheck/occupancy/compiler_reports.hpp"

namespace gpucheck::occupancy {

struct BuildRequest {
  std::string source;
  std::string options;
  std::optional<unsigned> bundled_group_size;  ///< build the bundled kernel instead
  std::string folder;                          ///< of the user's file, where its headers are
};

struct BuiltKernel {
  std::string name;
  CompilerReport report;
  unsigned required_group_size = 0;
  std::optional<unsigned> max_group_size;
  bool takes_local_memory = false;
};

struct Built {
  std::optional<std::string> architecture;
  std::vector<BuiltKernel> kernels;
};

struct ChainRequest {
  unsigned items_per_unit = 0;
  unsigned chains = 0;
};

GPUCHECK_JSON_STRUCT(BuildRequest, source, options, bundled_group_size, folder)
GPUCHECK_JSON_STRUCT(CompilerReport, registers, scalar_registers, spilled_bytes, local_memory_bytes,
                     warp_size, stack_bytes)
GPUCHECK_JSON_STRUCT(BuiltKernel, name, report, required_group_size, max_group_size,
                     takes_local_memory)
GPUCHECK_JSON_STRUCT(Built, architecture, kernels)
GPUCHECK_JSON_STRUCT(ChainRequest, items_per_unit, chains)

}  // namespace gpucheck::occupancy
