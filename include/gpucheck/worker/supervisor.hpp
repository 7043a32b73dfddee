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

/// The whole command has to end now.
class Stopped : public std::runtime_error {
 public:
  enum class Cause { interrupt, deadline };

  Stopped(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}

  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// Told what is going on, and how far along it is where that is known.
using ProgressSink = std::function<void(std::string_view activity, std::optional<double> fraction)>;

/// What all the work of one command shares: how workers start, the deadline, and the progress.
class Supervisor {
 public:
  /// A service's name is appended to `worker_command` to start it.
  Supervisor(os::Command worker_command, std::optional<Seconds> timeout, ProgressSink sink = {});

  /// Throws Stopped after an interrupt or the deadline. Any thread may call it.
  void checkpoint() const;

  /// With the same deadline and no progress, for another thread.
  [[nodiscard]] Supervisor without_progress() const;

  /// The same, with only this share of the time that is left.
  [[nodiscard]] Supervisor with_time_fraction(double share) const;

  [[nodiscard]] std::optional<Seconds> time_left() const;

  /// The time so far, without that spent suspended: a worker that was frozen too has not hung.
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
  Clock::time_point start_ = Clock::now();
  std::shared_ptr<ActiveClock> active_ = std::make_shared<ActiveClock>(Seconds(1));
  ProgressSink sink_;
  std::string activity_, details_;
  std::optional<double> fraction_;
};

}  // namespace gpucheck::worker
