#pragma once

// What a card could do in theory, and why it might do less.

#include <optional>
#include <string>
#include <string_view>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/result.hpp"

namespace gpucheck::workloads {

struct Hardware {
  const Device& device;
  std::optional<std::string> architecture;  ///< "sm_90"
  bool shares_host_memory = false;
  const GpuReadings* sensors = nullptr;
};

/// Fills in the limit of a figure of `compute`, `memory` or `transfer`, and its share, if known.
void set_limit(Figure& figure, std::string_view workload, const Hardware& hardware);

/// The figure that is furthest below what healthy cards reach; null if none is below.
const Figure* lowest_share(const Result& result);

/// From the result's readings, where it has any.
Finding explain_low_share(const Result& result, const Figure& figure, const Device& device);

}  // namespace gpucheck::workloads
