#pragma once

// Vectors as wide as the instruction set being compiled for, and the polynomials of
// kernels/math.cl on them. Only host_block.cpp may include this. Each copy has a namespace of its
// own, so that the linker cannot mix instruction sets.

#include <cstdint>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace gpucheck::workloads::asian::GPUCHECK_INSTRUCTION_SET {

#if defined(__AVX512F__)
inline constexpr unsigned kLanes = 16;
#elif defined(__AVX2__)
inline constexpr unsigned kLanes = 8;
#else
inline constexpr unsigned kLanes = 4;
#endif

using Floats [[gnu::vector_size(kLanes * 4)]] = float;
using Ints [[gnu::vector_size(kLanes * 4)]] = std::int32_t;
using Bits [[gnu::vector_size(kLanes * 4)]] = std::uint32_t;

inline constexpr std::uint32_t kSignBit = 0x80000000;

inline Bits bits_of(Floats x) { return reinterpret_cast<Bits>(x); }
inline Floats from_bits(Bits x) { return reinterpret_cast<Floats>(x); }
inline Floats magnitude(Floats x) { return from_bits(bits_of(x) & ~kSignBit); }

/// The value of the bits read as a signed integer.
inline Floats signed_value(Bits x) {
  return __builtin_convertvector(reinterpret_cast<Ints>(x), Floats);
}

inline float sum_of_lanes(Floats x) {
  float sum = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) sum += x[lane];
  return sum;
}

inline Floats square_root(Floats x) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xFFFF, x);  // the unmasked form trips a warning in GCC 12
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(x);
#else
  return Floats{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]),
                __builtin_sqrtf(x[3])};
#endif
}

/// Horner's rule, from the highest coefficient down.
template <class... Coefficients>
Floats polynomial(Floats x, float highest, float next, Coefficients... rest) {
  Floats sum = highest * x + next;
  ((sum = sum * x + rest), ...);
  return sum;
}

inline Floats power_of_two(Floats x) {
  const Floats shifted = x + 0x1.8p23F;  // leaves the nearest integer in the low bits
  const Floats power = polynomial(x - (shifted - 0x1.8p23F), 0.0013264739F, 0.00967151672F,
                                  0.0555073358F, 0.240222424F, 0.693147004F, 1.0F);
  return from_bits(bits_of(power) + (bits_of(shifted) << 23));
}

inline Floats minus_log2(Floats x) {
  const Bits exponent = (bits_of(x) - 0x3F3504F3U) & 0xFF800000U;
  const Floats f = from_bits(bits_of(x) - exponent) - 1.0F;
  return f * polynomial(f, -0.170635328F, 0.272699624F, -0.297262967F, 0.358961672F, -0.480464995F,
                        0.721375883F, -1.44269967F) +
         signed_value(exponent) * -0x1p-23F;
}

inline Floats cosine_of_half_turns(Floats t) {
  return polynomial(t * t, 0.220080286F, -1.33209372F, 4.05845118F, -4.93479538F, 1.0F);
}

inline Floats sine_of_half_turns(Floats t) {
  return t * polynomial(t * t, -0.554634929F, 2.54189849F, -5.16714287F, 3.14158201F);
}

}  // namespace gpucheck::workloads::asian::GPUCHECK_INSTRUCTION_SET
