#pragma once

// The expected sums of kernels/memory.cl.

#include <cstddef>
#include <cstdint>
#include <span>

namespace gpucheck::workloads::memory {

struct Layout {
  unsigned width = 0;  ///< words in a vector
  unsigned steps = 0;  ///< vectors that a work-item reads
  std::size_t group_size = 0;

  [[nodiscard]] std::size_t group_bytes() const {
    return sizeof(std::uint32_t) * width * steps * group_size;
  }
};

/// For each work-item of one group, the sum of the words that write_noise() gives it with no salt.
void noise_sums(Layout layout, std::uint32_t seed, std::size_t group,
                std::span<std::uint32_t> sums);

}  // namespace gpucheck::workloads::memory
