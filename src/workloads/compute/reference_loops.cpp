// The build turns contraction off for this file, so that only std::fma fuses.

#include <bit>
#include <cmath>
#include <span>

#include "gpucheck/runner/splitmix.hpp"
#include "gpucheck/runner/vectorised.hpp"
#include "reference.hpp"

namespace gpucheck::workloads::compute {
namespace {

template <class Value>
std::vector<Value> start_values(const Problem& problem) {
  std::vector<Value> values((1 + kChains * kClasses) * problem.width);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = runner::splitmix64(problem.seed, i);
    if constexpr (std::is_integral_v<Value>) {
      // With odd values and an even c, every value stays odd. Multiplying by an odd factor is
      // invertible, so no error is lost.
      values[i] = i < problem.width ? 0x9E3779BA : static_cast<Value>(bits | 1);
    } else {
      const double value = static_cast<double>(bits >> 11) * 0x1p-53 * 3 - 1.5;
      values[i] = static_cast<Value>(i < problem.width            ? kOffset
                                     : problem.type == Type::fp16 ? std::round(value * 1024) / 1024
                                                                  : value);
    }
  }
  return values;
}

template <class Value, class Step, class Digest>
std::vector<std::uint64_t> follow(const Problem& problem, unsigned rounds, Step step,
                                  Digest digest) {
  std::vector<Value> values = start_values<Value>(problem);
  const std::size_t length = kClasses * problem.width;
  Value* const chains = &values[problem.width];
  runner::vectorised([=, c = values[0]] {
    for (std::uint64_t turn = 0; turn < std::uint64_t{rounds} * kUnrolled * kChains; ++turn) {
      Value* const own = chains + turn % kChains * length;
      const Value* const neighbour = chains + (turn + 1) % kChains * length;
      for (std::size_t i = 0; i < length; ++i) own[i] = step(own[i], neighbour[i], c);
    }
  });
  std::vector<std::uint64_t> digests(kClasses);
  for (std::size_t i = 0; i < kChains * length; ++i) {
    std::uint64_t& own = digests[i % length / problem.width];
    own = own * 0x100000001B3 + digest(chains[i]);
  }
  return digests;
}

template <class Real, class Bits>
std::vector<std::uint64_t> follow_reals(const Problem& problem, unsigned rounds, bool fused) {
  const auto bits = [](Real x) { return std::bit_cast<Bits>(x); };
  return fused ? follow<Real>(
                     problem, rounds, [](Real x, Real, Real c) { return std::fma(x, x, c); }, bits)
               : follow<Real>(
                     problem, rounds, [](Real x, Real, Real c) { return x * x + c; }, bits);
}

// A square of halves is exact as a float. With this c, rounding the sum twice changes nothing.
std::vector<std::uint64_t> follow_halves(const Problem& problem, unsigned rounds, bool fused) {
  const auto steps = [](float x) {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(x * 1024));
  };
  return fused
             ? follow<float>(
                   problem, rounds,
                   [](float x, float, float c) { return round_to_half(x * x + c); }, steps)
             : follow<float>(
                   problem, rounds,
                   [](float x, float, float c) { return round_to_half(round_to_half(x * x) + c); },
                   steps);
}

template <class Value>
std::vector<std::byte> bytes_of(const std::vector<Value>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

float round_to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return std::bit_cast<float>((bits + 0xFFF + (bits >> 13 & 1)) & ~0x1FFFU);
}

std::vector<std::byte> starts_of(const Problem& problem) {
  if (problem.type == Type::fp64) return bytes_of(start_values<double>(problem));
  if (problem.type == Type::int32) return bytes_of(start_values<std::uint32_t>(problem));
  return bytes_of(start_values<float>(problem));
}

std::vector<std::uint64_t> digests_of(const Problem& problem, unsigned rounds, bool fused) {
  if (problem.type == Type::fp32) return follow_reals<float, std::uint32_t>(problem, rounds, fused);
  if (problem.type == Type::fp64)
    return follow_reals<double, std::uint64_t>(problem, rounds, fused);
  if (problem.type == Type::fp16) return follow_halves(problem, rounds, fused);
  return follow<std::uint32_t>(
      problem, rounds, [](auto x, auto neighbour, auto c) { return x * neighbour + c; },
      [](auto x) { return x; });
}

}  // namespace gpucheck::workloads::compute
