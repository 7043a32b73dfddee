#pragma once

#include <optional>
#include <string>
#include <vector>
#include "gpucheck/model/device.hpp"

namespace gpucheck {

/// What one work-group of a kernel takes from a multiprocessor.
struct KernelResources {
  unsigned group_size = 256;
  unsigned registers = 32;          ///< per work-item; on AMD, vector registers
  unsigned local_memory_bytes = 0;  ///< per group
  unsigned scalar_registers = 0;    ///< AMD only
  unsigned warp_size = 0;           ///< 0 for the architecture's default
};

/// Changing one part of the footprint to `value` gives this many warps.
struct Improvement {
  std::string change;  ///< "registers", "scalar_registers", "local_memory" or "group_size"
  unsigned value = 0;
  unsigned warps = 0;
  bool needs_others = false;  ///< no single change helps; all those listed do together
};

/// What is resident on one multiprocessor (AMD: compute unit, or work-group processor from gfx10).
struct Occupancy {
  unsigned groups = 0;
  unsigned warps = 0;
  unsigned max_warps = 0;
  std::string limited_by;  ///< "warps", "registers", "scalar_registers", "local_memory", "groups"
                           ///< or "launch_bounds"
  std::vector<Improvement> improvements;  ///< the smallest helpful change of each resource
  std::vector<Improvement> furthest;      ///< larger single changes that help more

  [[nodiscard]] double percent() const { return 100.0 * warps / max_warps; }
};

/// One kernel at one group size. Anything that the compiler or the device does not report is empty.
struct KernelOccupancy {
  std::optional<std::string> name;
  std::optional<std::string> architecture;
  unsigned group_size = 0;
  std::optional<unsigned> registers, spilled_bytes, local_memory_bytes;
  std::optional<Occupancy> occupancy;
  std::optional<double> steps_per_second, achieved_percent;
  /// Per work-item: arrays and register spills.
  std::optional<unsigned> stack_bytes;
  std::optional<unsigned>
      dynamic_local_memory_bytes;          ///< of `local_memory_bytes`, the part given at launch
  std::optional<unsigned> max_group_size;  ///< by its launch bounds or its registers
  Api api = kPlatformApi;                  ///< the API whose terms are used to show it
  bool group_size_assumed = false;         ///< neither the kernel's file nor the user gave it
};

/// The speed of independent chains of multiply-adds, with only so many work-items resident.
struct ParallelismSample {
  unsigned items_per_unit = 0;
  unsigned chains = 0;
  std::optional<double> occupancy_percent;
  double operations_per_second = 0;
};

}  // namespace gpucheck
