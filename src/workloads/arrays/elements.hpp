#pragma once

// kernels/arrays.cl on the host, and its reference.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace gpucheck::workloads::arrays {

/// Three arrays of the same length.
struct Arrays {
  std::span<float> first, second, results;

  [[nodiscard]] std::size_t size() const { return results.size(); }
  [[nodiscard]] Arrays part(std::size_t from, std::size_t count) const {
    return {first.subspan(from, count), second.subspan(from, count), results.subspan(from, count)};
  }
};

/// Generates the inputs, starting at element `from` of the sequence.
void fill(Arrays arrays, std::uint64_t seed, std::size_t from);

void combine(Arrays arrays);

/// In double precision.
double reference(float first, float second);

/// The index of the first result that differs from the reference by more than rounding can explain.
std::optional<std::size_t> first_wrong(Arrays arrays);

}  // namespace gpucheck::workloads::arrays
