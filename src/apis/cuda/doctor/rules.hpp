#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/doctor/diagnoser.hpp"

namespace gpucheck::doctor::cuda {

// execution.cpp
/// Why a device that CUDA lists failed its smoke test.
Fault explain_failure(const Evidence& evidence, const Device& device, const SmokeTest& test);
std::optional<Finding> note_on_toolkits(const Evidence& evidence, const Device& device);

// The rest is each system's own, in linux/ and windows/.

/// Why CUDA has no device for this card. Null stands for one that the bus does not show.
Fault explain_absence(const Evidence& evidence, const os::PciGpu* gpu);

/// Changes by which another library would be loaded for CUDA.
std::vector<os::EnvironmentChanges> library_experiments(const Evidence& evidence,
                                                        const std::filesystem::path& sysroot);

/// How to get back the part of NVIDIA's driver that compiles PTX.
std::string restore_ptx_compiler(const HostEnvironment& host);

}  // namespace gpucheck::doctor::cuda
