#include "gpucheck/os/instruction_set.hpp"

#include <array>

namespace gpucheck::os {

InstructionSet best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
    return wide ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::portable;
}

std::string_view name_of(InstructionSet set) {
#ifdef __aarch64__
  constexpr const char* kPortable = "NEON";
#else
  constexpr const char* kPortable = "128-bit SIMD";
#endif
  return std::array{kPortable, "AVX2", "AVX-512"}.at(static_cast<std::size_t>(set));
}

}  // namespace gpucheck::os
