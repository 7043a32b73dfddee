#pragma once

// A card's theoretical peak rates.

#include <optional>
#include <string>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/result.hpp"

namespace gpucheck::runner {

struct Hardware {
  const Device& device;
  std::optional<std::string> architecture;  ///< "sm_90"; by default the device's
  bool shares_host_memory = false;
  const GpuReadings* sensors = nullptr;
};

/// Fills in a metric's peak and its fraction of peak, if they are known.
void set_peak(Metric& metric, Bound bound, const Hardware& hardware);

/// The same for a kernel that evaluates `special_functions` special functions per unit of work.
void set_peak(Throughput& throughput, double special_functions, const Device& device);

inline constexpr const char* kPeakCheck = "peak";

/// If the card could not reach `rate` at any clock, returns a message with the rate and the limit.
std::optional<std::string> exceeds_hardware_limit(double rate, Bound bound,
                                                  const Hardware& hardware);

/// Of the metrics below what a healthy card reaches, the one at the lowest fraction of peak. Null
/// if there is none.
const Metric* lowest_fraction_of_peak(const Result& result, std::span<const MetricSpec> specs);

/// Returns a finding if a busy card's core clock alone keeps it far below its peak.
std::optional<Finding> low_clock(const Device& device, const GpuReadings& loaded);

/// Explains why a metric is far below its peak, using the result's sensor readings if it has any.
Finding explain_low_fraction_of_peak(const Result& result, const Metric& metric,
                                     const MetricSpec& spec, const Device& device);

}  // namespace gpucheck::runner
