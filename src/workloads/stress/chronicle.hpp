#pragma once

// What one device went through, in bounded memory.

#include <optional>
#include <vector>

#include "../thinner.hpp"
#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/stress.hpp"

namespace gpucheck::workloads::stress {

class Chronicle {
 public:
  /// `before` is the GPU before the test, if it has sensors.
  explicit Chronicle(std::optional<GpuReadings> before) : before_(std::move(before)) {}

  void add_speed(double operations_per_second, StressRecord& record);

  /// Adds a moment to the record's trace and figures. `gpu` may be null.
  void add_sample(double elapsed_seconds, const GpuReadings* gpu, StressRecord& record);

  /// When a temperature that had been readable first was not.
  [[nodiscard]] std::optional<double> blind_since() const { return blind_since_; }

 private:
  std::optional<GpuReadings> before_;
  std::optional<double> blind_since_;
  std::vector<double> first_speeds_, last_speeds_;
  Thinner trace_{400};
  double load_sum_ = 0, load_samples_ = 0;
  double throttled_samples_ = 0, throttle_samples_ = 0;
};

}  // namespace gpucheck::workloads::stress
