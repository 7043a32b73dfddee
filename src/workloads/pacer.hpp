#pragma once

#include <cstddef>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::workloads {

/// Sizes launches so that none runs long enough to freeze a desktop or wake a watchdog.
class Pacer {
 public:
  /// Launches are multiples of `granule` items, which should be the number of compute units.
  explicit Pacer(std::size_t granule) : granule_(granule), size_(granule) {}

  /// How many of the `remaining` items to launch next.
  [[nodiscard]] std::size_t next(std::size_t remaining) const;

  void observe(std::size_t items, Seconds elapsed);

 private:
  std::size_t granule_;
  std::size_t size_;
};

}  // namespace gpucheck::workloads
