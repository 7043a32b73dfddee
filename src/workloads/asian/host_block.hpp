#pragma once

#include "blocks.hpp"

namespace gpucheck::workloads::asian {

struct BlockTask {
  Block block;
  std::uint64_t seed = 0;
  unsigned fixings = 0;
  Model model{};
  Payoff payoff{};
};

// host_block.cpp, compiled once for each instruction set.
BlockSums simulate_block_portable(const BlockTask& task);
BlockSums simulate_block_avx2(const BlockTask& task);
BlockSums simulate_block_avx512(const BlockTask& task);

}  // namespace gpucheck::workloads::asian
