#pragma once

#include <span>
#include <vector>

#include "blocks.hpp"

namespace gpucheck::workloads::asian {

/// Undiscounted sums over paths, in units of the spot.
struct Moments {
  double payoff = 0, payoff_squared = 0, vega = 0, vega_squared = 0;

  Moments& operator+=(const Moments& other);
  bool operator==(const Moments&) const = default;
};

Moments moments_of(const BlockSums& sums, double walk_unit);

/// By volatility, over the blocks from `first` on.
std::vector<Moments> totals_of(const AsianJob& job, std::uint64_t first,
                               std::span<const BlockSums> sums);

}  // namespace gpucheck::workloads::asian
