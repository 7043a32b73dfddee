#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/result.hpp"

namespace gpucheck::workloads::stress {

/// What a device's test deserves besides its verdict. `blind_since` is the Chronicle's.
std::vector<Finding> warnings_about(const Result& result, const Device& device,
                                    std::optional<double> blind_since = {},
                                    const std::vector<std::string>& sensor_problems = {});

}  // namespace gpucheck::workloads::stress
