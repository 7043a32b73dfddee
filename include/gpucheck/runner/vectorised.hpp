#pragma once

// For the files named *_loops.cpp, which the build always optimises.

#include <type_traits>

#include "gpucheck/os/instruction_set.hpp"

namespace gpucheck::runner {

/// A loop may take the number of floats in a vector, as a constant.
template <unsigned kLanes, class Loop>
auto with_lanes(Loop& loop) {
  if constexpr (std::is_invocable_v<Loop>) {
    return loop();
  } else {
    return loop(std::integral_constant<unsigned, kLanes>());
  }
}

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx512f,avx512dq,avx512bw,fma"), gnu::flatten]] auto as_avx512(Loop loop) {
  return with_lanes<16>(loop);
}

template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] auto as_avx2(Loop loop) {
  return with_lanes<8>(loop);
}
#endif

/// Calls `loop`, compiled for an instruction set that the processor must support. Capture by value:
/// the loop's stores could alias anything captured by reference, which prevents vectorisation.
template <class Loop>
auto vectorised(Loop loop, [[maybe_unused]] os::InstructionSet set = os::best_instruction_set()) {
#ifdef __x86_64__
  if (set == os::InstructionSet::avx512) return as_avx512(loop);
  if (set == os::InstructionSet::avx2) return as_avx2(loop);
#endif
  return with_lanes<4>(loop);
}

}  // namespace gpucheck::runner
