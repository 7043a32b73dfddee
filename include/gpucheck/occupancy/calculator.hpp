#pragma once

#include "gpucheck/hardware/architectures.hpp"
#include "gpucheck/model/occupancy.hpp"

namespace gpucheck::occupancy {

inline constexpr unsigned kMaxGroupSize = 1024;

/// The architecture with this name, if its occupancy limits are known.
std::optional<hardware::Architecture> find_limits(std::string_view name);

/// The occupancy, and the changes that would raise it. A group that cannot be launched gives 0.
Occupancy calculate(const hardware::Architecture& architecture, const KernelResources& resources);

}  // namespace gpucheck::occupancy
