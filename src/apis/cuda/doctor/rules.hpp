#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/doctor/diagnoser.hpp"

namespace gpucheck::doctor::cuda {

// execution.cpp
/// Why a device that CUDA lists failed its smoke test at `link`, if the cause is known.
std::optional<Fault> explain_failure(const Evidence& evidence, const Device& device,
                                     const SmokeTest& test, ChainLink link);
std::optional<Finding> note_on_toolkits(const Evidence& evidence, const Device& device);

// The rest is implemented per operating system, in linux/ and windows/.

/// Why CUDA has no device for this card. `gpu` is null for a card that is not visible on the PCI
/// bus.
Fault explain_absence(const Evidence& evidence, const os::PciGpu* gpu);

/// Environment changes that would load a different libcuda.
std::vector<os::EnvironmentChanges> library_experiments(const Evidence& evidence,
                                                        const std::filesystem::path& sysroot);

/// How to get back the part of NVIDIA's driver that compiles PTX.
std::string restore_ptx_compiler(const HostEnvironment& host);

}  // namespace gpucheck::doctor::cuda
