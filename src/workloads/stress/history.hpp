#pragma once

// One device's history during a stress test, in bounded memory.

#include <optional>
#include <vector>

#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/stress.hpp"
#include "gpucheck/runner/downsampler.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::stress {

class StressHistory {
 public:
  /// `before` is the GPU before the test, if it has sensors.
  explicit StressHistory(std::optional<GpuReadings> before) : before_(std::move(before)) {}

  /// Copies the worker's progress into the record, and tags its new errors with the latest
  /// temperature.
  void add_update(const Update& update, StressRecord& record);

  void add_speed(double operations_per_second, StressRecord& record);

  /// Adds a sample to the record's trace and totals. `gpu` may be null.
  void add_sample(double elapsed_seconds, const GpuReadings* gpu, StressRecord& record);

  /// The time at which the temperature sensor stopped responding, if it did.
  [[nodiscard]] std::optional<double> sensors_lost_at() const { return sensors_lost_at_; }

 private:
  std::optional<GpuReadings> before_;
  std::optional<double> sensors_lost_at_;
  std::vector<double> first_speeds_, last_speeds_;
  runner::Downsampler trace_{400};
  double load_sum_ = 0, load_samples_ = 0;
  double tensor_phase_seconds_ = 0;
  double power_sum_ = 0, limit_sum_ = 0, power_samples_ = 0;
  double throttled_samples_ = 0, throttle_samples_ = 0;
};

}  // namespace gpucheck::workloads::stress
