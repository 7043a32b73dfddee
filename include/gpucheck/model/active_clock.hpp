#pragma once

#include <mutex>
#include <utility>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck {

/// Measures the time that this process was running, excluding suspension by Ctrl-Z, a scheduler or
/// a container runtime. It must be read often: a gap longer than `longest_gap` counts as a
/// suspension.
class ActiveClock {
 public:
  explicit ActiveClock(Seconds longest_gap) : longest_gap_(longest_gap) {}

  /// Any thread may call it.
  Seconds elapsed() {
    const std::lock_guard lock(mutex_);
    const auto now = Clock::now();
    if (const Seconds gap = now - std::exchange(last_, now); gap <= longest_gap_) elapsed_ += gap;
    return elapsed_;
  }

 private:
  Seconds longest_gap_;
  std::mutex mutex_;
  Clock::time_point last_ = Clock::now();
  Seconds elapsed_{};
};

}  // namespace gpucheck
