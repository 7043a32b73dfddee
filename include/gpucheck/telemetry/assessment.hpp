#pragma once

#include <vector>

#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/readings.hpp"

namespace gpucheck::telemetry {

/// Warnings about a GPU, from its readings before gpucheck opened it and under gpucheck's load.
std::vector<Finding> assess(const GpuReadings& idle, const GpuReadings& loaded);

}  // namespace gpucheck::telemetry
