#include "gpucheck/worker/supervisor.hpp"

#include <fmt/format.h>

#include <utility>

#include "gpucheck/os/interrupts.hpp"

namespace gpucheck::worker {

Supervisor::Supervisor(os::Command worker_command, std::optional<Seconds> timeout,
                       ProgressSink sink)
    : worker_command_(std::move(worker_command)), timeout_(timeout), sink_(std::move(sink)) {}

void Supervisor::checkpoint() const {
  active_->elapsed();
  if (os::interrupt()) throw Stopped(Stopped::Cause::interrupt, "interrupted");
  if (timeout_ && *time_left() <= Seconds(0)) {
    throw Stopped(Stopped::Cause::deadline,
                  is_partial_ ? "its part of the --timeout expired"
                              : fmt::format("the --timeout of {:g} s expired", timeout_->count()));
  }
}

Supervisor Supervisor::without_progress() const {
  Supervisor copy = *this;
  copy.sink_ = {};
  return copy;
}

Supervisor Supervisor::with_time_fraction(double fraction) const {
  Supervisor copy = without_progress();
  if (timeout_) *copy.timeout_ -= (1 - fraction) * *time_left();
  copy.is_partial_ = fraction < 1;
  return copy;
}

std::optional<Seconds> Supervisor::time_left() const {
  if (!timeout_) return std::nullopt;
  return *timeout_ - (Clock::now() - start_);
}

os::Command Supervisor::command_for(std::string_view service,
                                    const os::EnvironmentChanges& environment) const {
  os::Command command = worker_command_;
  command.arguments.emplace_back(service);
  for (const auto& [name, value] : environment) command.environment[name] = value;
  return command;
}

void Supervisor::begin(std::string activity, std::string details) {
  details_ = std::move(details);
  activity_ = std::move(activity);
  fraction_.reset();
}

void Supervisor::advance(double fraction) {
  fraction_ = fraction;
  refresh();
}

void Supervisor::refresh() const {
  if (sink_) sink_(details_.empty() ? activity_ : activity_ + '\n' + details_, fraction_);
}

}  // namespace gpucheck::worker
