#pragma once

#include <cstdint>

namespace gpucheck::runner {

/// The `position`-th output of SplitMix64 (Steele, Lea and Flood, 2014). Any thread can generate or
/// verify test data at any position.
constexpr std::uint64_t splitmix64(std::uint64_t seed, std::uint64_t position) {
  std::uint64_t bits = seed + (position + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace gpucheck::runner
