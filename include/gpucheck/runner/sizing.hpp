#pragma once

// How much work a device is given at a time.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::runner {

/// Sizes launches so that none runs long enough to freeze a desktop or trigger a driver watchdog.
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

/// Grows a kernel's loop from one round until a launch takes about `target`. It grows further if
/// that time would be mostly overhead, such as waiting for a time slice on a contended card.
class RoundSizer {
 public:
  RoundSizer(Seconds target, unsigned max_rounds) : target_(target), max_rounds_(max_rounds) {}

  [[nodiscard]] unsigned rounds() const { return rounds_; }
  /// The rounds will not change again.
  [[nodiscard]] bool is_settled() const { return is_settled_; }

  void observe(Seconds elapsed);

 private:
  Seconds target_;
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
  Seconds shortest;  ///< below this, dispatch overhead outweighs better balance
  Seconds longest;
  std::uint64_t max_items;
};

/// Splits a job into chunks sized to each device's rate. Chunks shrink toward the end, so that a
/// slow device is not still working after a fast one has finished.
class ChunkScheduler {
 public:
  ChunkScheduler(std::uint64_t items, ChunkLimits limits) : limits_(limits), pending_{{0, items}} {}

  /// The next chunk for a device that contributes `rate` of the `total_rate` items per second.
  /// Nothing if no items are left.
  std::optional<Chunk> take(double rate, double total_rate);

  /// Returns a chunk that its device will never finish.
  void requeue(Chunk chunk) { pending_.push_back(chunk); }

 private:
  ChunkLimits limits_;
  std::vector<Chunk> pending_;
};

}  // namespace gpucheck::runner
