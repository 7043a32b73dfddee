#pragma once

#include <array>
#include <cstdint>

namespace gpucheck::test {

struct PhiloxAnswer {
  std::array<std::uint32_t, 4> counter;
  std::array<std::uint32_t, 2> key;
  std::array<std::uint32_t, 4> output;
};

/// The Philox4x32-10 rows of Random123's kat_vectors.
inline constexpr std::array<PhiloxAnswer, 3> kPhiloxAnswers = {{
    {{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
    {{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
    {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
     {0xa4093822, 0x299f31d0},
     {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
}};

/// The output of the authors' xoshiro128plus.c from the state 1, 2, 3, 4, as the rand_xoshiro
/// crate records it.
inline constexpr std::array<std::uint32_t, 10> kXoshiroAnswers = {
    5,          12295,      25178119,   27286542,  39879690,
    1140358681, 3276312097, 4110231701, 399823256, 2144435200};

}  // namespace gpucheck::test
