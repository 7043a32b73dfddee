#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/os/descriptor.hpp"

namespace gpucheck::os {

/// Variables to set or, with no value, to remove.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

using Environment = std::map<std::string, std::string>;

Environment environment();
std::optional<std::string> environment_variable(const std::string& name);

/// Empty if it is not set.
std::string value_of(const Environment& environment, const std::string& name);

struct Command {
  std::filesystem::path program;
  std::vector<std::string> arguments;  ///< starting with the program's name
  EnvironmentChanges environment;
};

/// A path that starts this same program, even after its file has been replaced.
std::filesystem::path own_executable();

struct ExitStatus {
  int code = 0;
  int signal = 0;  ///< non-zero if a signal ended the process
};

/// "SIGSEGV (Segmentation fault)".
std::string describe_signal(int signal);

/// The descriptor on which a Child talks to its parent.
inline constexpr int kChannelDescriptor = 3;

/// A process in a group of its own that dies with this object, or with the thread that made it.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Two-way and non-blocking.
  [[nodiscard]] int channel() const { return channel_.number(); }
  /// The child's stdout and stderr; non-blocking.
  [[nodiscard]] int output() const { return output_.number(); }

  /// Gives the status if the process ends within `limit`.
  std::optional<ExitStatus> wait(std::chrono::milliseconds limit);

  /// Kills the process and whatever it started, without waiting.
  void kill() const;

 private:
  int id_ = -1;
  Descriptor channel_;
  Descriptor output_;
};

inline constexpr const char* kChildName = "gpucheck-worker";

/// Called by a Child first: takes kChildName in process lists and keeps the channel from programs
/// that a driver may start.
void settle_as_child();

}  // namespace gpucheck::os
