#pragma once

// The operands of kernels/tensor.cl, and its expected results.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "instructions.hpp"

namespace gpucheck::workloads::tensor {

inline constexpr unsigned kThreads = 128;  // as in the kernel

/// Larger operands toggle more bits, which draws more power and can lower the clock.
enum class Magnitude {
  small,  ///< 1 to 15
  full    ///< as many bits as keep the sums exact
};

struct ThreadResult {
  std::uint64_t digest = 0, parity = 0;
};

/// The operands are nonzero integers of either sign, and the same for every work-group.
class Operands {
 public:
  Operands(Instruction instruction, Magnitude magnitude, std::uint64_t seed);

  /// As the kernel reads them.
  [[nodiscard]] std::vector<std::byte> a() const { return encoded(a_); }
  [[nodiscard]] std::vector<std::byte> b() const { return encoded(b_); }

  [[nodiscard]] ThreadResult result_of(unsigned thread, unsigned rounds, std::uint32_t nonce) const;

  /// Per work-group; a multiply-add counts as two.
  [[nodiscard]] double operations_per_round() const;

 private:
  /// Computes the expected results. False if an intermediate sum would not be exact.
  bool multiply();
  [[nodiscard]] std::vector<std::byte> encoded(const std::vector<std::int32_t>& elements) const;

  Instruction instruction_;
  std::vector<std::int32_t> a_, b_;
  std::vector<std::array<ThreadResult, 2>> round_results_;  // per thread: even and odd rounds
};

}  // namespace gpucheck::workloads::tensor
