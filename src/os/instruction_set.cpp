#include "gpucheck/os/instruction_set.hpp"

namespace gpucheck::os {

InstructionSet best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    return wide ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::portable;
}

std::string_view name_of(InstructionSet set) {
  switch (set) {
    case InstructionSet::portable:
      return "128-bit SIMD";
    case InstructionSet::avx2:
      return "AVX2";
    case InstructionSet::avx512:
      return "AVX-512";
  }
  return {};
}

}  // namespace gpucheck::os
