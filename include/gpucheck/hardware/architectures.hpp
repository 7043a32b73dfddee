#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucheck::hardware {

/// The throughput and resource limits of one multiprocessor. 0 means unknown.
struct Architecture {
  std::string name;  ///< "sm_90", "gfx1100"
  bool is_amd = false;
  unsigned fp32_cores = 0;
  unsigned special_function_units = 0;
  double fp64_rate = 0, fp16_rate = 0, int32_rate = 0;  ///< relative to FP32, without tensor cores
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
  unsigned local_reserve = 0;  ///< bytes that the driver reserves per group
  unsigned gfx_major = 0;
  bool packs_fp32 = false;  ///< has packed FP32: two operations per instruction
};

/// Nothing for an unknown name. Suffixes as in sm_90a and gfx90a:xnack- are allowed, and so are
/// sm90, compute_90 and 9.0.
std::optional<Architecture> find_architecture(std::string_view name);

/// The number of special function units on the whole card, if it is known.
std::optional<std::uint64_t> special_function_units(std::string_view architecture,
                                                    std::uint64_t multiprocessors);

/// "sm_90" for "h100" or "NVIDIA H100 80GB HBM3". Nothing for a card that is not known.
std::optional<std::string> architecture_of_card(std::string_view name);

/// The architectures whose occupancy limits are known.
std::vector<std::string> architecture_names();

/// "sm_90" for compute capability 9.0. Nothing if the numbers are not a valid capability.
std::optional<std::string> nvidia_architecture(unsigned major, unsigned minor);

/// 90 for "sm_90", even for an architecture newer than the table. 0 for other vendors.
unsigned compute_capability(std::string_view name);

/// Whether the architecture has FP16 arithmetic in PTX. It may be newer than the table.
bool has_ptx_fp16(std::string_view name);

}  // namespace gpucheck::hardware
