#pragma once

// Vectors of any width, and the polynomials of kernels/math.cl on them.

#include <cstdint>

namespace gpucheck::workloads::asian {

inline constexpr std::uint32_t kSignBit = 0x80000000;

template <class T, unsigned kLanes>
struct VectorOf {
  using Type [[gnu::vector_size(kLanes * sizeof(T))]] = T;
};

template <unsigned kLanes>
struct VectorMath {
  using Floats = typename VectorOf<float, kLanes>::Type;
  using Ints = typename VectorOf<std::int32_t, kLanes>::Type;
  using Bits = typename VectorOf<std::uint32_t, kLanes>::Type;

  static Bits bits_of(Floats x) { return reinterpret_cast<Bits>(x); }
  static Floats from_bits(Bits x) { return reinterpret_cast<Floats>(x); }
  static Floats magnitude(Floats x) { return from_bits(bits_of(x) & ~kSignBit); }

  /// The value of the bits read as a signed integer.
  static Floats signed_value(Bits x) {
    return __builtin_convertvector(reinterpret_cast<Ints>(x), Floats);
  }

  // Builds the mask from the sign of the difference. A comparison would be slow: GCC compares
  // AVX-512 vectors lane by lane in code that is inlined into that instruction set.
  static Bits below(Bits x, std::uint32_t bound) {
    return reinterpret_cast<Bits>(reinterpret_cast<Ints>(x - bound) >> 31);
  }

  static Bits positive_or_nan(Floats x) {
    const Bits size = bits_of(magnitude(x));
    return ~(below(size, 1) | (below(bits_of(x), 0) & below(size, 0x7F800001)));
  }

  static float sum_of_lanes(Floats x) {
    float sum = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) sum += x[lane];
    return sum;
  }

  static Floats square_root(Floats x) {
    for (unsigned lane = 0; lane < kLanes; ++lane) x[lane] = __builtin_sqrtf(x[lane]);
    return x;
  }

  /// Horner's rule, from the highest coefficient down.
  template <class... Coefficients>
  static Floats polynomial(Floats x, float highest, float next, Coefficients... rest) {
    Floats sum = highest * x + next;
    ((sum = sum * x + rest), ...);
    return sum;
  }

  static Floats power_of_two(Floats x) {
    const Floats shifted = x + 0x1.8p23F;  // leaves the nearest integer in the low bits
    const Floats power = polynomial(x - (shifted - 0x1.8p23F), 0.0013264739F, 0.00967151672F,
                                    0.0555073358F, 0.240222424F, 0.693147004F, 1.0F);
    return from_bits(bits_of(power) + (bits_of(shifted) << 23));
  }

  static Floats minus_log2(Floats x) {
    const Bits exponent = (bits_of(x) - 0x3F3504F3U) & 0xFF800000U;
    const Floats f = from_bits(bits_of(x) - exponent) - 1.0F;
    return f * polynomial(f, -0.170635328F, 0.272699624F, -0.297262967F, 0.358961672F,
                          -0.480464995F, 0.721375883F, -1.44269967F) +
           signed_value(exponent) * -0x1p-23F;
  }

  static Floats cosine_of_half_turns(Floats t) {
    return polynomial(t * t, 0.220080286F, -1.33209372F, 4.05845118F, -4.93479538F, 1.0F);
  }

  static Floats sine_of_half_turns(Floats t) {
    return t * polynomial(t * t, -0.554634929F, 2.54189849F, -5.16714287F, 3.14158201F);
  }
};

}  // namespace gpucheck::workloads::asian
