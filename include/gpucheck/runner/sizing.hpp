#pragma once

// How much work a device is given at a time.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::runner {

/// Sizes launches so that none runs long enough to freeze a desktop or wake a watchdog.
class LaunchSizer {
 public:
  /// Launches are multiples of `granule` items, which should be the number of compute units.
  explicit LaunchSizer(std::size_t granule) : granule_(granule), size_(granule) {}

  /// How many of the `remaining` items to launch next.
  [[nodiscard]] std::size_t next(std::size_t remaining) const;

  void observe(std::size_t items, Seconds elapsed);

 private:
  std::size_t granule_;
  std::size_t size_;
};

/// Lengthens a kernel's loop from one round until a launch takes about `aim`, or longer where that
/// would be mostly overhead, such as the wait for a turn on a shared card.
class RoundSizer {
 public:
  RoundSizer(Seconds aim, unsigned max_rounds) : aim_(aim), max_rounds_(max_rounds) {}

  [[nodiscard]] unsigned rounds() const { return rounds_; }
  /// The rounds will not change again.
  [[nodiscard]] bool is_settled() const { return is_settled_; }

  void observe(Seconds elapsed);

 private:
  Seconds aim_;
  unsigned max_rounds_;
  unsigned rounds_ = 1;
  Seconds shortest_ = Seconds::max();  // bounds the overhead of a launch
  bool is_first_ = true;
  bool was_long_ = false;
  bool is_settled_ = false;
};

/// Consecutive items of a job.
struct Chunk {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

struct ChunkLimits {
  Seconds shortest;  ///< below this, handing a chunk over costs more than it balances
  Seconds longest;
  std::uint64_t max_items;
};

/// Cuts a job into chunks that suit their takers. They shrink toward the end, so that a slow device
/// is not still at work when a fast one has run out.
class ChunkScheduler {
 public:
  ChunkScheduler(std::uint64_t items, ChunkLimits limits) : limits_(limits), pending_{{0, items}} {}

  /// For a device that does `rate` of the `total_rate` items a second. Nothing if none are left.
  std::optional<Chunk> take(double rate, double total_rate);

  /// For a chunk that its taker will never finish.
  void requeue(Chunk chunk) { pending_.push_back(chunk); }

 private:
  ChunkLimits limits_;
  std::vector<Chunk> pending_;
};

}  // namespace gpucheck::runner
