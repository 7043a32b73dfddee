#pragma once

#include <optional>
#include <vector>

#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/statistics.hpp"
#include "nvml_api.hpp"
#include "sysfs.hpp"

namespace gpucheck::telemetry::nvml {

/// The card's processes, with their newest loads within `window`. Nothing if NVML does not tell.
std::optional<std::vector<ProcessUse>> processes_of(Handle card, const Path& sysroot,
                                                    Seconds window, bool is_busy);

}  // namespace gpucheck::telemetry::nvml
