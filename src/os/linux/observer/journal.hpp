#pragma once

// The memory that gpucheck shares with the observer in each process of a command. It outlives a
// process that crashes, and takes no file descriptor from it.

#include <array>
#include <atomic>
#include <cstdint>

#include "gpucheck/os/observer_events.hpp"

namespace gpucheck::os::observer {

/// It names the file.
inline constexpr const char* kJournalVariable = "GPUCHECK_JOURNAL";

/// The start of the name of the folder that holds the observer's library and the journal.
inline constexpr const char* kFolderName = "gpucheck-observer";

struct Record {
  std::atomic<EventKind> kind;  ///< written last
  std::int32_t process;
  std::int64_t value;
  std::uint64_t launches;  ///< on GPUs, before it
  std::array<char, 64> name;
  std::array<char, kMaxEventTextBytes> text;
};

struct Journal {
  std::atomic<std::uint64_t> gpu_launches, other_launches;
  std::atomic<std::int64_t> first_launch_ns;  ///< of the monotonic clock
  std::atomic<bool> has_blind_spot;
  /// Each counts on beyond the end. A build of thousands of processes must leave room for the rest.
  std::atomic<std::uint32_t> process_count, call_count;
  std::array<Record, 4096> processes, calls;
};

}  // namespace gpucheck::os::observer
