// One block on the host: kernels/asian.cl in C++ vectors.

#include "blocks.hpp"
#include "gpucheck/runner/vectorised.hpp"
#include "host_math.hpp"
#include "random.hpp"

namespace gpucheck::workloads::asian {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays): as a template's argument, a vector loses its alignment
template <unsigned kLanes>
struct BlockSimulation {
  using Math = VectorMath<kLanes>;
  using Floats = typename Math::Floats;

  using Bits = typename Math::Bits;

  // The paths of kLanes streams that the cosines drive, or those that the sines drive.
  struct Paths {
    Floats walk{};
    Floats level{};  // the sum of S / S0 so far
    Floats slope{};  // its derivative by sigma
  };

  struct LaneSums {
    Floats payoff{}, payoff_squared{}, vega{}, vega_squared{};
  };

  // Each stage has its own loop, because out-of-order execution overlaps only short dependency
  // chains.
  static void extend(Paths (&pair)[2], Words<Bits>& generator, unsigned start, unsigned dates,
                     Model model, std::uint32_t offset) {
    Bits word{};
    Floats squared_radii[kStretch];
    Bits angle_bits[kStretch];
    for (unsigned i = 0; i < dates; ++i) {
      const Floats uniform =
          Math::magnitude(Math::signed_value(xoshiro_next(generator)) * 0x1p-31F + 0x1p-32F);
      squared_radii[i] = Math::minus_log2(uniform);
      angle_bits[i] = next_direction_bits(generator, word, i) | offset;
    }

    Floats walks[kStretch][2];
    for (unsigned i = 0; i < dates; ++i) {
      // The polynomials cover the right half of the circle; the left half is its negative.
      const Bits doubled = angle_bits[i] << 1;
      const Floats half_turns = Math::signed_value(doubled) * 0x1p-32F;
      const Bits sign = (angle_bits[i] ^ doubled) & kSignBit;
      const Floats radius =
          Math::from_bits(Math::bits_of(Math::square_root(squared_radii[i])) ^ sign);
      walks[i][0] = pair[0].walk += radius * Math::cosine_of_half_turns(half_turns);
      walks[i][1] = pair[1].walk += radius * Math::sine_of_half_turns(half_turns);
    }

    Floats levels[2] = {};
    Floats slopes[2] = {};
    Floats date = Floats{} + static_cast<float>(start);
    for (unsigned i = 0; i < dates; ++i) {
      date += 1.0F;
      for (int side = 0; side < 2; ++side) {
        const Floats walk = walks[i][side];
        const Floats level =
            Math::power_of_two(walk * model.growth_per_walk + date * model.growth_per_date);
        levels[side] += level;
        slopes[side] += level * (date * model.slope_per_date + walk);
      }
    }
    for (int side = 0; side < 2; ++side) {
      pair[side].level += levels[side];
      pair[side].slope += slopes[side];
    }
  }

  static void settle(LaneSums& sums, const Paths& paths, Bits counted, Payoff terms) {
    const Floats excess = paths.level * terms.weight - terms.strike;
    const Bits pays = counted & Math::positive_or_nan(excess);  // a NaN must reach the sums
    const Floats payoff = Math::from_bits(pays & Math::bits_of(excess));
    const Floats vega = Math::from_bits(pays & Math::bits_of(paths.slope * terms.weight));
    sums.payoff += payoff;
    sums.payoff_squared += payoff * payoff;
    sums.vega += vega;
    sums.vega_squared += vega * vega;
  }

  static LaneSums simulate_streams(const BlockTask& task, Words<Bits> generator, Bits stream) {
    LaneSums sums;
    for (unsigned first = 0; first < task.block.paths; first += 2 * kStreams) {
      Paths pair[2];
      for (unsigned start = 0; start < task.fixings; start += kStretch) {
        const unsigned left = task.fixings - start;
        extend(pair, generator, start, left < kStretch ? left : kStretch, task.model,
               direction_offset(task.block.row));
      }
      settle(sums, pair[0], Math::below(stream + first, task.block.paths), task.payoff);
      settle(sums, pair[1], Math::below(stream + first + kStreams, task.block.paths), task.payoff);
    }
    return sums;
  }

  static BlockSums simulate(const BlockTask& task) {
    // One plain loop over all the streams, which the compiler vectorises.
    std::uint32_t seeds[5][kStreams];
    for (unsigned stream = 0; stream < kStreams; ++stream) {
      const auto words = stream_generator(task.seed, task.block.volatility, task.block.row, stream);
      seeds[0][stream] = words.a;
      seeds[1][stream] = words.b;
      seeds[2][stream] = words.c;
      seeds[3][stream] = words.d;
      seeds[4][stream] = stream;
    }

    BlockSums total{};
    for (unsigned first = 0; first < kStreams; first += kLanes) {
      const auto lanes = [&](int word) {
        Bits bits;
        __builtin_memcpy(&bits, &seeds[word][first], sizeof bits);
        return bits;
      };
      const LaneSums sums =
          simulate_streams(task, {lanes(0), lanes(1), lanes(2), lanes(3)}, lanes(4));
      total.payoff += Math::sum_of_lanes(sums.payoff);
      total.payoff_squared += Math::sum_of_lanes(sums.payoff_squared);
      total.vega += Math::sum_of_lanes(sums.vega);
      total.vega_squared += Math::sum_of_lanes(sums.vega_squared);
    }
    return total;
  }
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace

BlockSums simulate_block(const BlockTask& task, os::InstructionSet instructions) {
  return runner::vectorised([task](auto lanes) { return BlockSimulation<lanes>::simulate(task); },
                            instructions);
}

}  // namespace gpucheck::workloads::asian
