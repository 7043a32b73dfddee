#include "gpucheck/backend/device_clock.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/model/units.hpp"

namespace gpucheck::backend {

Seconds DeviceClock::observe(std::optional<EventTimes> by_device, Seconds by_host) {
  constexpr double kMinRatio = 0.8;  // of the host's time
  constexpr double kMaxRatio = 1.05;
  constexpr Seconds kMaxOverhead(1e-3);
  constexpr Seconds kResolution(50e-6);
  // A descheduled host thread wakes late, but not by this much this many times in a row.
  constexpr Seconds kLongLaunch(0.01);
  constexpr unsigned kMaxMismatches = 6;

  if (!by_device && state_ == State::unverified) state_ = State::unusable;
  if (!by_device || state_ == State::unusable) return by_host;
  const auto [delay, duration] = *by_device;
  last_by_device_ = duration;
  last_by_host_ = by_host;

  const bool is_too_long = duration > kMaxRatio * by_host + kResolution;
  const bool is_too_short = delay && by_host >= kLongLaunch && *delay + duration < by_host / 2;
  mismatches_ = is_too_long || is_too_short ? mismatches_ + 1 : 0;
  if (mismatches_ == kMaxMismatches) distrust();
  if (is_too_long) agreements_ = 0;

  if (duration <= Seconds(0) || duration > kMaxRatio * by_host) return by_host;
  // A clock that runs fast can cancel out the launch overhead. So agreement counts only in long
  // launches, and is needed twice.
  if (state_ == State::unverified && by_host >= kMaxOverhead && duration >= kMinRatio * by_host &&
      ++agreements_ == 2)
    state_ = State::trusted;
  return is_trusted() && duration >= kMinRatio * by_host - kMaxOverhead ? duration : by_host;
}

void DeviceClock::verify(std::size_t max_units, const std::function<void(std::size_t)>& launch) {
  constexpr Seconds kLongEnough(0.05);
  constexpr Seconds kTooShortToTell(1e-3);
  constexpr unsigned kTries = 6;
  Seconds shortest = Seconds::max();
  bool has_waited = false;
  for (std::size_t units = 1, tries = 0; tries < kTries;) {
    if (tries > 0 && units > 1 && state_ == State::unverified) {
      launch(1);
      has_waited = has_waited || last_by_host_ >= kTooShortToTell;
    }
    if (state_ != State::unverified) return;
    launch(units);
    if (last_by_host_ < kLongEnough && units < max_units) {
      units = std::min(2 * units, max_units);
      tries = 0;
    } else {
      shortest = std::min(shortest, last_by_host_);
      ++tries;
    }
  }
  if (state_ == State::unverified && agreements_ > 0) state_ = State::trusted;
  if (state_ != State::unverified || shortest < kTooShortToTell) return;
  // On a contended card even the smallest launch waits for its time slice. A correct device clock
  // excludes that wait, so the difference is not reported as a fault.
  if (has_waited && last_by_device_ >= last_by_host_ / 4 && last_by_device_ <= last_by_host_) {
    state_ = State::unusable;
  } else {
    distrust();
  }
}

void DeviceClock::distrust() {
  state_ = State::unusable;
  if (!on_fault) return;
  on_fault(fmt::format("a launch took {} by the host's clock, and {} by the device's",
                       duration_text(last_by_host_.count()),
                       duration_text(last_by_device_.count())));
}

}  // namespace gpucheck::backend
