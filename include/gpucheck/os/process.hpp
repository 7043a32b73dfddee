#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpucheck::os {

/// Variables to set or, with no value, to remove.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

/// On Windows, where names are case-insensitive, they are in upper case.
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

/// The file that a shell would run for this name.
std::optional<std::filesystem::path> find_program(const std::string& name);

struct ExitStatus {
  int code = 0;                      ///< as a shell would report it
  std::optional<std::string> crash;  ///< "SIGSEGV (Segmentation fault)"
};

/// A child process that is killed when this object is destroyed, or when the thread that created it
/// exits. No call blocks, and Ctrl-C does not reach the child.
class Child {
 public:
  explicit Child(const Command& command);
  ~Child();

  /// Writes as many bytes as possible without blocking, and returns their count.
  [[nodiscard]] std::size_t send(std::string_view bytes) const;
  /// Reads from the channel. Returns 0 once the child has closed it, and nothing if there is no
  /// data yet.
  [[nodiscard]] std::optional<std::size_t> receive(std::span<char> buffer) const;
  /// What it has written to stdout and stderr.
  [[nodiscard]] std::size_t read_output(std::span<char> buffer) const;

  /// Sleeps until one of them has sent or written something, or `limit` has passed.
  static void wait_for_any(std::span<const Child* const> children, std::chrono::milliseconds limit);

  /// Gives the status if the process ends within `limit`.
  [[nodiscard]] std::optional<ExitStatus> wait(std::chrono::milliseconds limit) const;

  /// The count rises while a process loads libraries, and stays constant if it hangs.
  [[nodiscard]] std::uint64_t page_faults() const;

  /// Kills the process and whatever it started, without waiting.
  void kill() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A child process calls this first. It stops programs that a driver starts from inheriting the
/// channel.
void initialise_child();
/// The child's end of the channel. Both calls block, and throw std::system_error. A read of 0 bytes
/// means that the parent is gone.
void send_to_parent(std::string_view bytes);
std::size_t receive_from_parent(std::span<char> buffer);

}  // namespace gpucheck::os
