#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/os/process.hpp"

namespace gpucheck::os {

/// The user's own command, with this process's streams, terminal and environment. While it runs,
/// signals are its business: the terminal's reach it directly, and others are passed on.
/// There can be one at a time.
class Foreground {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit Foreground(std::vector<std::string> arguments);
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;
  ~Foreground();

  /// Ends the command and its descendants: politely first.
  ExitStatus end();

  std::optional<ExitStatus> wait(std::chrono::milliseconds limit);

  /// User and system time of the command and of its descendants that have ended.
  [[nodiscard]] std::chrono::duration<double> cpu_time() const { return cpu_time_; }

  /// Whether a living process descends from the command, even by way of a parent that has gone.
  [[nodiscard]] static bool is_descendant(int pid);

 private:
  int id_ = -1;
  std::optional<ExitStatus> status_;
  std::chrono::duration<double> cpu_time_{};
};

}  // namespace gpucheck::os
