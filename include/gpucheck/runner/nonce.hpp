#pragma once

#include <atomic>
#include <cstdint>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::runner {

/// Returns a number that no earlier command has used. A device can fail silently: it drops
/// commands, including those that clear its last output, and still reports success. Each timed
/// command's output therefore depends on a nonce, so stale memory cannot pass as a new result.
inline std::uint32_t next_nonce() {
  // Seeded from the clock, because device memory can outlive a process.
  static std::atomic nonce = static_cast<std::uint32_t>(Clock::now().time_since_epoch().count());
  return ++nonce;
}

}  // namespace gpucheck::runner
