#pragma once

#include "gpucheck/os/process.hpp"

namespace gpucheck::devices {

inline constexpr const char* kStandardPath = "/usr/local/bin:/usr/bin:/bin";

/// What workers are given where the environment lacks it, so that gpucheck runs from a bare
/// service or a read-only home: PoCL needs a cache directory, and some versions run `ld`.
os::EnvironmentChanges accommodations(const os::Environment& environment);

}  // namespace gpucheck::devices
