#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/occupancy.hpp"

namespace gpucheck::occupancy {

/// What one multiprocessor has to share out.
struct Architecture {
  std::string name;  ///< "sm_90", "gfx1100"
  bool is_amd = false;
  unsigned warp_size = 32;
  unsigned partitions = 4;  ///< of the register file; AMD's SIMDs
  unsigned max_warps = 0;
  unsigned max_groups = 0;
  unsigned partition_registers = 0;  ///< for each lane of a warp
  unsigned register_unit = 8;
  unsigned max_item_registers = 255;
  unsigned max_group_registers = 0;  ///< 0 if there is no such limit
  unsigned local_bytes = 0;
  unsigned max_group_local_bytes = 0;
  unsigned local_unit = 0;
  unsigned local_reserve = 0;  ///< that the driver adds to each group
  unsigned gfx_major = 0;
};

inline constexpr unsigned kLargestGroup = 1024;

/// Nothing for an unknown name. Suffixes as in sm_90a and gfx90a:xnack- are allowed.
std::optional<Architecture> find_architecture(std::string_view name);
std::vector<std::string> architecture_names();

/// With the nearest changes that would raise it. A group that cannot be launched gives 0.
Occupancy calculate(const Architecture& architecture, const Footprint& footprint);

}  // namespace gpucheck::occupancy
