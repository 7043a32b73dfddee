#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "gpucheck/os/observer_events.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::os {

/// One thing that a process of the user's command did. Its text is printable.
struct ObservedEvent {
  EventKind kind = EventKind::none;
  int process = 0;
  std::int64_t value = 0;
  std::string name, text;
  std::uint64_t launches = 0;  ///< on GPUs, before it
};

struct LaunchCounts {
  std::uint64_t on_gpus = 0, on_others = 0;
  std::chrono::steady_clock::time_point first_on_gpu;
};

/// Sees what a command, and every process that it starts, asks of the dynamic linker and of the GPU
/// drivers. It changes none of their answers. On Windows it puts no code into them, and sees only
/// which programs run and which DLLs they hold.
class Observer {
 public:
  /// Throws std::system_error if it has nowhere to put its files.
  Observer();
  ~Observer();

  /// What the command must be started with.
  [[nodiscard]] EnvironmentChanges environment() const;

  /// To be called often while the command runs.
  void poll();

  /// So far. Cheap.
  [[nodiscard]] LaunchCounts launches() const;

  [[nodiscard]] std::vector<ObservedEvent> events() const;
  /// False if there were more events than there was room for.
  [[nodiscard]] bool is_complete() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpucheck::os
