#pragma once

#include <string>

namespace gpucheck::hardware {

/// The name of an Arm processor's core, from two fields of its MIDR register, as in "Arm Neoverse
/// V2". A core that is not known is named by those numbers.
std::string arm_core_name(unsigned implementer, unsigned part);

}  // namespace gpucheck::hardware
