#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/readings.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::os {

/// The user's own command, with this process's streams, terminal and environment. While it runs,
/// interrupts are its business: the terminal's reach it directly, and others are passed on.
/// There can be one at a time.
class UserProcess {
 public:
  /// Throws std::system_error if the program cannot be started.
  UserProcess(std::vector<std::string> arguments, const EnvironmentChanges& changes);

  ~UserProcess();

  /// Ends the command and its descendants: politely first.
  ExitStatus end();

  std::optional<ExitStatus> wait(std::chrono::milliseconds limit);

  /// Whether a process of its tree is still running.
  [[nodiscard]] static bool has_live_descendants();

  /// User and system time of the command and of its descendants that have ended.
  [[nodiscard]] std::chrono::duration<double> cpu_time() const;

  /// Whether a living process descends from the command, even by way of a parent that has gone.
  [[nodiscard]] static bool includes(const ProcessUse& process);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpucheck::os
