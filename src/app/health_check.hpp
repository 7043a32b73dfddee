#pragma once

#include "context.hpp"
#include "gpucheck/telemetry/monitor.hpp"

namespace gpucheck::app {

/// The cards' health, before and after a command's load.
class HealthCheck {
 public:
  /// Starts the first reading, and does not wait for it.
  HealthCheck(const Context& context, const devices::DeviceFilter& filter);

  /// Calls `load` between the two readings. Adds the report's `health` and its findings, even if
  /// `load` throws Stopped. The report must list its devices by the end of `load`.
  void around(const std::function<void()>& load);

 private:
  telemetry::HealthSample await_sample(Seconds max_wait);
  void conclude(telemetry::HealthSample before, const telemetry::HealthSample* after);

  const Context& context_;
  const devices::DeviceFilter& filter_;
  std::optional<telemetry::Monitor> monitor_;  // none if no GPU is asked for
};

}  // namespace gpucheck::app
