#pragma once

// kernels/compute.cl on the host, bit for bit.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpucheck::workloads::compute {

enum class Type { fp32, fp64, fp16, int32 };

// As in the kernel.
inline constexpr unsigned kChains = 8;
inline constexpr unsigned kUnrolled = 32;

/// Work-items this far apart compute the same values. It is prime, so that a hardware lane does not
/// always get the same class.
inline constexpr unsigned kClasses = 31;

/// The c of x * x + c: in the chaotic range, which keeps |x| below 2, and exact as a half.
inline constexpr double kOffset = -1946.0 / 1024;

struct Problem {
  Type type = Type::fp32;
  unsigned width = 1;
  std::uint64_t seed = 0;
};

/// The kernel's `starts`.
std::vector<std::byte> starts_of(const Problem& problem);

/// The expected digest of each class. `fused` selects FMA, which a compiler may or may not use.
std::vector<std::uint64_t> digests_of(const Problem& problem, unsigned rounds, bool fused);

/// To the nearest value with 11 significant bits.
float round_to_half(float value);

}  // namespace gpucheck::workloads::compute
