#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::backend {

/// A finished command's times, as reported by the device.
struct EventTimes {
  std::optional<Seconds> delay;  ///< from enqueue to start; not every API reports it
  Seconds duration;
};

/// Validates a device's clock against the host's. The host's time for a launch is the device's time
/// plus overhead, so only a long launch can confirm that the clocks agree.
class DeviceClock {
 public:
  /// Called once, with the evidence, if the clock turns out to be wrong.
  std::function<void(const std::string& evidence)> on_fault;

  [[nodiscard]] bool is_trusted() const { return state_ == State::trusted; }

  /// Records a launch that the host waited for from start to end. Returns the device's time if it
  /// is trusted and plausible, and otherwise the host's.
  Seconds observe(std::optional<EventTimes> by_device, Seconds by_host);

  /// Runs longer and longer launches until the clock is trusted or rejected. Returns at once if
  /// that is already decided. `launch` must run the given units of work, at most `max_units`,
  /// through Stream::run().
  void verify(std::size_t max_units, const std::function<void(std::size_t units)>& launch);

 private:
  enum class State { unverified, trusted, unusable };

  void distrust();

  State state_ = State::unverified;
  unsigned mismatches_ = 0, agreements_ = 0;
  Seconds last_by_device_{}, last_by_host_{};
};

}  // namespace gpucheck::backend
