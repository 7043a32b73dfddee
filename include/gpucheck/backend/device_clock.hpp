#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::backend {

/// A finished command's times, as its device claims them.
struct EventTimes {
  std::optional<Seconds> delay;  ///< from being queued until the start; CUDA does not tell
  Seconds duration;
};

/// Decides whether to believe a device's clock, by holding it to the host's. The host's time for a
/// launch is the device's and some overhead, so only a long launch can vouch for the clock.
class DeviceClock {
 public:
  /// Called once, with what was seen, when the clock turns out to be wrong.
  std::function<void(const std::string& evidence)> on_fault;

  [[nodiscard]] bool is_trusted() const { return state_ == State::trusted; }

  /// Takes a launch that the host waited for from the start, and gives the time to believe.
  Seconds observe(std::optional<EventTimes> by_device, Seconds by_host);

  /// Has ever longer launches observed until there is a verdict; at once if there is one already.
  /// `launch` runs so many units of work, at most `max_units`, through Stream::run().
  void verify(std::size_t max_units, const std::function<void(std::size_t units)>& launch);

 private:
  enum class State { unverified, trusted, unusable };

  void distrust();

  State state_ = State::unverified;
  unsigned strikes_ = 0, vouches_ = 0;
  Seconds last_by_device_{}, last_by_host_{};
};

}  // namespace gpucheck::backend
