#pragma once

#include <atomic>
#include <thread>

#include "gpucheck/model/active_clock.hpp"

namespace gpucheck::workloads::stress {

/// The time that a device has been under load. It excludes suspension, and time spent waiting for
/// the parent.
class LoadClock {
 public:
  LoadClock() = default;
  LoadClock(const LoadClock&) = delete;
  LoadClock& operator=(const LoadClock&) = delete;
  ~LoadClock() {
    is_ending_ = true;
    ticker_.join();
  }

  [[nodiscard]] Seconds elapsed() { return active_.elapsed() - idle_; }

  template <class Wait>
  void exclude(const Wait& wait) {
    const Seconds before = active_.elapsed();
    wait();
    idle_ += active_.elapsed() - before;
  }

 private:
  ActiveClock active_{Seconds(0.25)};
  Seconds idle_{};
  std::atomic<bool> is_ending_ = false;
  // Reads the clock during a slow launch, which would otherwise look like a suspension.
  std::thread ticker_{[this] {
    for (; !is_ending_; active_.elapsed())
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }};
};

}  // namespace gpucheck::workloads::stress
