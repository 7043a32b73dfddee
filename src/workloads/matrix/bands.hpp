#pragma once

// The matrices, band by band, as kernels/matrix.cl lays them out. They are never held in memory at
// once.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace gpucheck::workloads::matrix {

/// A band has the rows A[d], A[N-1-d], B[d], B[N-1-d], for its depth d.
inline constexpr unsigned kBandRows = 4;

struct Shape {
  std::uint64_t size = 0;  ///< N

  /// The middle row of an odd size is in its band twice.
  [[nodiscard]] std::uint64_t bands() const { return (size + 1) / 2; }
  /// Rows are aligned to the GPU's cache lines.
  [[nodiscard]] std::size_t pitch() const { return (size + 127) / 128 * 128; }
  [[nodiscard]] std::size_t band_bytes() const { return kBandRows * pitch(); }
  /// The number of bands that a thread processes at once, chosen to fit in its core's cache.
  [[nodiscard]] std::uint64_t batch() const {
    return std::max<std::uint64_t>((128 << 10) / band_bytes(), 1);
  }
};

struct WrongByte {
  char matrix = 'A';
  std::uint64_t row = 0;
  std::uint64_t column = 0;
  std::uint8_t found = 0;
  std::uint8_t expected = 0;
};

/// A GPU reads host memory faster when the data is not in the CPU's caches.
enum class StoreMode { cached, non_temporal };

/// Test data as a seeded function of position. Each row is a window into one table of random bytes,
/// with its own offset and XOR mask. So it is generated and verified at memory copy speed.
class TestPattern {
 public:
  TestPattern(Shape shape, std::uint64_t seed);

  /// The contents differ in each iteration, so that stale data from an earlier one cannot pass.
  void generate(unsigned iteration, std::uint64_t depth, std::uint8_t* band,
                StoreMode store_mode = StoreMode::cached) const;

  /// The first byte of the band that is not what the exchange should have made it.
  [[nodiscard]] std::optional<WrongByte> check(unsigned iteration, std::uint64_t depth,
                                               const std::uint8_t* band) const;

 private:
  struct Window {
    const std::uint8_t* noise;
    std::uint8_t mask;
  };

  [[nodiscard]] Window window(unsigned iteration, std::uint64_t depth, unsigned row,
                              bool mirrored) const;

  Shape shape_;
  std::uint64_t seed_;
  std::vector<std::uint8_t> noise_;
  std::vector<std::uint8_t> mirrored_noise_;
};

/// What the kernel does, on the host.
void exchange(Shape shape, std::uint64_t depth, const std::uint8_t* source, std::uint8_t* target);

}  // namespace gpucheck::workloads::matrix
