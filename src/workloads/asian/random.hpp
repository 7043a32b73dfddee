#pragma once

// The generators of kernels/random.cl, for the host and the reference.

#include <cstdint>

namespace gpucheck::workloads::asian {

/// `Word` is std::uint32_t, or a vector of them.
template <class Word>
struct Words {
  Word a, b, c, d;
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The key's low half comes first.
inline Words<std::uint32_t> philox(Words<std::uint32_t> counter, std::uint64_t key) {
  auto key_low = static_cast<std::uint32_t>(key);
  auto key_high = static_cast<std::uint32_t>(key >> 32);
#pragma GCC unroll 10
  for (int pass = 0; pass < 10; ++pass) {
    const std::uint64_t first = counter.a * std::uint64_t{0xD2511F53};
    const std::uint64_t second = counter.c * std::uint64_t{0xCD9E8D57};
    counter = {static_cast<std::uint32_t>(second >> 32) ^ counter.b ^ key_low,
               static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32) ^ counter.d ^ key_high,
               static_cast<std::uint32_t>(first)};
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }
  return counter;
}

/// xoshiro128+ (Blackman and Vigna, 2018).
template <class Word>
Word xoshiro_next(Words<Word>& state) {
  const Words<Word> old = state;
  const Word mixed = old.b ^ old.d;
  state = {old.a ^ mixed, old.a ^ old.c ^ old.b, old.a ^ old.c ^ (old.b << 9),
           mixed << 11 | mixed >> 21};
  return old.a + old.d;
}

/// Returns a word whose top byte selects one of 256 directions for a date's draw. A new word is
/// drawn at each even date, counting from 0, and is used for two dates.
template <class Word>
Word next_direction_bits(Words<Word>& state, Word& word, unsigned date) {
  word = date % 2 == 0 ? xoshiro_next(state) : word << 8;
  return word & 0xFF000000U;
}

/// The low 24 bits of all a block's angles. Steps of the golden ratio spread them evenly.
inline std::uint32_t direction_offset(std::uint64_t row) {
  return (static_cast<std::uint32_t>(row) + 1) * 0x9E3779B9U >> 8;
}

/// A stream's generator depends only on the seed and its position in the job.
inline Words<std::uint32_t> stream_generator(std::uint64_t seed, std::uint32_t volatility,
                                             std::uint64_t row, std::uint32_t stream) {
  return philox(
      {stream, static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(row >> 32), volatility},
      seed);
}

}  // namespace gpucheck::workloads::asian
