#include <algorithm>
#include <array>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "bands.hpp"
#include "gpucheck/runner/splitmix.hpp"
#include "gpucheck/runner/vectorised.hpp"

namespace gpucheck::workloads::matrix {
namespace {

constexpr std::size_t kWindowPlaces = 1 << 16;

// Columns of a row that all come from the same row of its band.
struct Stretch {
  std::size_t begin, end;
  unsigned source;
  bool mirrored = false;
};

std::array<Stretch, 5> stretches_of(Shape shape, std::size_t depth, unsigned row) {
  const std::size_t far = shape.size - 1 - depth;  // the other diagonal's column
  const bool is_a = row < 2;
  const bool faces_other_matrix = row == 0 || row == 3;
  return {{{0, depth, is_a ? row ^ 2 : row, is_a},
           {depth, depth + 1, row},
           {depth + 1, std::max(far, depth + 1), faces_other_matrix ? row ^ 3 : row},
           {far, far + 1, row},
           {far + 1, shape.size, is_a ? row : row ^ 2, !is_a}}};
}

// Writes whole cache lines with non-temporal stores, where the processor has them. Returns the
// number of bytes written.
std::size_t stream_masked([[maybe_unused]] const std::uint8_t* from,
                          [[maybe_unused]] std::uint8_t mask, [[maybe_unused]] std::uint8_t* to,
                          [[maybe_unused]] std::size_t size) {
  std::size_t done = 0;
#ifdef __SSE2__
  if (reinterpret_cast<std::uintptr_t>(to) % 16 != 0) return 0;
  const __m128i masks = _mm_set1_epi8(static_cast<char>(mask));
  for (; done < size / 64 * 64; done += 16) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)) ^ masks);
  }
  _mm_sfence();
#endif
  return done;
}

std::uint64_t row_number(Shape shape, std::uint64_t depth, unsigned row) {
  return row % 2 == 0 ? depth : shape.size - 1 - depth;
}

}  // namespace

TestPattern::TestPattern(Shape shape, std::uint64_t seed)
    : shape_(shape), seed_(seed), noise_(shape.size + kWindowPlaces) {
  for (std::size_t i = 0; i < noise_.size(); ++i)
    noise_[i] = static_cast<std::uint8_t>(runner::splitmix64(seed, i));
  mirrored_noise_.assign(noise_.rbegin(), noise_.rend());
}

TestPattern::Window TestPattern::window(unsigned iteration, std::uint64_t depth, unsigned row,
                                        bool mirrored) const {
  const std::uint64_t bits = runner::splitmix64(runner::splitmix64(~seed_, iteration),
                                                2 * row_number(shape_, depth, row) + row / 2);
  const std::size_t place = bits % kWindowPlaces;
  return {mirrored ? &mirrored_noise_[kWindowPlaces - place] : &noise_[place],
          static_cast<std::uint8_t>(bits >> 56)};
}

void TestPattern::generate(unsigned iteration, std::uint64_t depth, std::uint8_t* band,
                           StoreMode store_mode) const {
  for (unsigned row = 0; row < kBandRows; ++row) {
    const Window from = window(iteration, depth, row, false);
    std::uint8_t* const to = band + row * shape_.pitch();
    const std::size_t done = store_mode == StoreMode::non_temporal
                                 ? stream_masked(from.noise, from.mask, to, shape_.size)
                                 : 0;
    runner::vectorised([=, size = shape_.size] {
      for (std::size_t i = done; i < size; ++i) to[i] = from.noise[i] ^ from.mask;
    });
  }
}

std::optional<WrongByte> TestPattern::check(unsigned iteration, std::uint64_t depth,
                                            const std::uint8_t* band) const {
  for (unsigned row = 0; row < kBandRows; ++row) {
    const std::uint8_t* const found = band + row * shape_.pitch();
    for (const Stretch& stretch : stretches_of(shape_, depth, row)) {
      const Window from = window(iteration, depth, stretch.source, stretch.mirrored);
      const auto expected = [from](std::size_t i) -> std::uint8_t {
        return from.noise[i] ^ from.mask;
      };
      const bool differs = runner::vectorised([=] {
        std::uint8_t bits = 0;
        for (std::size_t i = stretch.begin; i < stretch.end; ++i)
          bits |= static_cast<std::uint8_t>(found[i] ^ expected(i));
        return bits != 0;
      });
      if (!differs) continue;
      // Faulty memory may read correctly the second time, so the search must be bounded.
      std::size_t i = stretch.begin;
      while (i + 1 < stretch.end && found[i] == expected(i)) ++i;
      return WrongByte{row < 2 ? 'A' : 'B', row_number(shape_, depth, row), i, found[i],
                       expected(i)};
    }
  }
  return std::nullopt;
}

void exchange(Shape shape, std::uint64_t depth, const std::uint8_t* source, std::uint8_t* target) {
  for (unsigned row = 0; row < kBandRows; ++row) {
    for (const Stretch& stretch : stretches_of(shape, depth, row)) {
      const std::uint8_t* const from = source + stretch.source * shape.pitch();
      std::uint8_t* const to = target + row * shape.pitch() + stretch.begin;
      if (stretch.mirrored) {
        runner::vectorised([=] {
          std::reverse_copy(from + shape.size - stretch.end, from + shape.size - stretch.begin, to);
        });
      } else {
        std::copy(from + stretch.begin, from + stretch.end, to);
      }
    }
  }
}

}  // namespace gpucheck::workloads::matrix
