#pragma once

#include "team.hpp"

namespace gpucheck::workloads {

inline constexpr const char* kOutputCheck = "output";

/// Sends `keep_busy` to every remaining worker of a GPU that passed and has sensors, and records
/// its readings once they have caught up. An answer to it fails kOutputCheck. Those workers are of
/// no further use.
void observe_under_load(Team& team, const Assignment& assignment, const Json& keep_busy);

}  // namespace gpucheck::workloads
