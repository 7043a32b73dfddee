#pragma once

// How a job is split into blocks, and each block's single-precision inputs and outputs.

#include <cstdint>
#include <span>
#include <vector>

#include "gpucheck/os/instruction_set.hpp"
#include "job.hpp"

namespace gpucheck::workloads::asian {

// As in kernels/asian.cl.
inline constexpr unsigned kStreams = 64;
inline constexpr unsigned kStretch = 32;

/// Blocks are run and checked this many at a time, so memory does not grow with the job.
inline constexpr std::size_t kSegmentBlocks = 1 << 18;

struct Block {
  std::uint32_t volatility = 0;  ///< index into the job's sigmas
  std::uint64_t row = 0;         ///< its number among that volatility's blocks
  unsigned paths = 0;
};

/// Consecutive blocks. Block n has volatility n % volatilities and row n / volatilities.
struct BlockRange {
  std::uint64_t first = 0;
  std::size_t count = 0;
};

/// The paths in every block but a volatility's last.
unsigned full_block_paths(unsigned fixings);
std::uint64_t block_count(const Job& job);
Block block_at(const Job& job, std::uint64_t index);

/// Undiscounted sums over a block's paths: payoffs in units of the spot, vegas in those times
/// walk_unit().
struct BlockSums {
  float payoff, payoff_squared, vega, vega_squared;
};

/// Fills the output before a launch, to detect unwritten blocks. As a float it is a NaN.
inline constexpr unsigned char kPoison = 0xFF;

/// The Brownian increment that one unit of a kernel's walk stands for.
double walk_unit(const Job& job);

/// `Model` of kernels/asian.cl.
struct Model {
  float growth_per_walk, growth_per_date, slope_per_date;
};

/// A path pays weight * (sum of S / S0 over the fixings) - strike, in units of the spot.
struct Payoff {
  float weight, strike;
};

std::vector<Model> models_of(const Job& job);
Payoff payoff_of(const Job& job);

/// The number of prices in the average.
unsigned averaged_points(const Job& job);

/// Undiscounted sums over paths, in units of the spot.
struct Moments {
  double payoff = 0, payoff_squared = 0, vega = 0, vega_squared = 0;

  Moments& operator+=(const Moments& other);
  bool operator==(const Moments&) const = default;
};

Moments moments_of(const BlockSums& sums, double walk_unit);

/// By volatility, over the blocks from `first` on.
std::vector<Moments> totals_of(const Job& job, std::uint64_t first,
                               std::span<const BlockSums> sums);

struct BlockTask {
  Block block;
  std::uint64_t seed = 0;
  unsigned fixings = 0;
  Model model{};
  Payoff payoff{};
};

/// The processor must have `instructions`.
BlockSums simulate_block(const BlockTask& task, os::InstructionSet instructions);

}  // namespace gpucheck::workloads::asian
