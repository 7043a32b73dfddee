#pragma once

// What a card could do in theory, and why it might do less.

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

/// Fills in a metric's peak, and its share of that, if they are known.
void set_peak(Metric& metric, Bound bound, const Hardware& hardware);

/// The same for a kernel that needs so many special functions for each item of its throughput.
void set_peak(Throughput& throughput, double special_functions, const Device& device);

inline constexpr const char* kPeakCheck = "peak";

/// For a rate that this card could not reach at any clock: the rate and that limit, in words.
std::optional<std::string> exceeds_hardware_limit(double rate, Bound bound,
                                                  const Hardware& hardware);

/// The metric that is furthest below what healthy cards reach; null if none is below.
const Metric* lowest_fraction_of_peak(const Result& result, std::span<const MetricSpec> specs);

/// For a busy card whose clock alone keeps it far below its peak.
std::optional<Finding> low_clock(const Device& device, const GpuReadings& loaded);

/// From the result's readings, where it has any.
Finding explain_low_fraction_of_peak(const Result& result, const Metric& metric,
                                     const MetricSpec& spec, const Device& device);

}  // namespace gpucheck::runner
