#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <memory>
#include "gpucheck/model/active_clock.hpp"
#include "gpucheck/model/statistics.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::worker {

/// Thrown when the whole command must stop.
class Stopped : public std::runtime_error {
 public:
  enum class Cause { interrupt, deadline };

  Stopped(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}

  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// Receives the current activity, and its progress if that is known.
using ProgressSink = std::function<void(std::string_view activity, std::optional<double> fraction)>;

/// State shared by all work of one command: how workers start, the deadline and the progress.
class Supervisor {
 public:
  /// A service's name is appended to `worker_command` to start it.
  Supervisor(os::Command worker_command, std::optional<Seconds> timeout, ProgressSink sink = {});

  /// Throws Stopped after an interrupt or the deadline. Any thread may call it.
  void checkpoint() const;

  /// A copy for another thread, with the same deadline and no progress reports.
  [[nodiscard]] Supervisor without_progress() const;

  /// The same, but limited to this fraction of the remaining time.
  [[nodiscard]] Supervisor with_time_fraction(double fraction) const;

  [[nodiscard]] std::optional<Seconds> time_left() const;

  /// The elapsed time, excluding suspension, so that a suspended worker does not count as hung.
  [[nodiscard]] Seconds active_time() const { return active_->elapsed(); }
  [[nodiscard]] os::Command command_for(std::string_view service,
                                        const os::EnvironmentChanges& environment) const;

  [[nodiscard]] const std::string& activity() const { return activity_; }
  /// `details` are further lines for a live view.
  void begin(std::string activity, std::string details = {});
  void advance(double fraction);
  void refresh() const;

 private:
  os::Command worker_command_;
  std::optional<Seconds> timeout_;
  bool is_partial_ = false;  // the timeout is only a fraction of the user's
  Clock::time_point start_ = Clock::now();
  std::shared_ptr<ActiveClock> active_ = std::make_shared<ActiveClock>(Seconds(1));
  ProgressSink sink_;
  std::string activity_, details_;
  std::optional<double> fraction_;
};

}  // namespace gpucheck::worker
