#pragma once

#include <string_view>

namespace gpucheck::os {

/// The levels for which host code is compiled. A processor that has one has those before it.
/// `portable` is SSE2 on x86-64 and NEON on aarch64.
enum class InstructionSet { portable, avx2, avx512 };

InstructionSet best_instruction_set();
std::string_view name_of(InstructionSet set);

}  // namespace gpucheck::os
