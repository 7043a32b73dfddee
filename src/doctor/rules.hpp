#pragma once

// Each rule looks at one part of the chain, and gives the fault there if there is one.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpucheck/doctor/evidence.hpp"
#include "gpucheck/model/finding.hpp"

namespace gpucheck::doctor {

struct Fault {
  Link link = Link::kernel_driver;
  Finding finding;
};

/// A fault is proven if removing it was seen to help, or if the failure itself was seen.
inline Fault fault_at(Link link, Code code, bool is_proven, std::string cause,
                      std::vector<std::string> evidence, std::optional<std::string> fix) {
  return {link,
          {code, Severity::error, is_proven ? Certainty::proven : Certainty::suspected,
           std::move(cause), std::move(evidence), std::move(fix)}};
}

inline Link broken_link_of(const Result& result) {
  if (!result.failed_while) return Link::result;
  if (result.failed_while == Stage::running) return Link::launch;
  return result.failed_while == Stage::building ? Link::build : Link::context;
}

// variables.cpp
/// `changes` made `device` appear or, from the link `context` on, pass.
Fault fixed_by(const Evidence& evidence, const os::EnvironmentChanges& changes,
               const Device& device, Link link);

// opencl/execution.cpp
std::optional<Fault> execution_fault(const Evidence& evidence, const Device& device,
                                     const SmokeTest& trial);

// opencl/warnings.cpp: what works today, but may not for another program
std::vector<Finding> warnings(const Evidence& evidence);

// cuda/execution.cpp
std::optional<Fault> cuda_execution_fault(const Evidence& evidence, const Device& device,
                                          const SmokeTest& trial);
std::optional<Finding> note_on_toolkits(const Evidence& evidence, const Device& device);

/// One GPU, device or driver, and where its chain breaks. The pointers lead into the evidence.
struct Walk {
  const os::PciGpu* gpu = nullptr;
  const Driver* driver = nullptr;
  const Device* device = nullptr;  ///< set if the device is listed
  const Device* hidden = nullptr;  ///< set if an experiment showed what would be listed
  std::optional<Fault> fault;
};

// walk.cpp
using Wanted = std::function<bool(const Device&)>;
/// A wanted device that this probe shows, and that is otherwise missing.
const Device* revealed_by(const devices::Probe& probe, const Evidence& evidence,
                          const Wanted& wanted);
/// Completes the walk if a change of environment was seen to bring a wanted device back.
bool find_environment_fix(const Evidence& evidence, const Wanted& wanted, Walk& walk);

/// Every listed device, every GPU that is not listed, and every other driver that is in trouble.
std::vector<Walk> walk_all(const Evidence& evidence);

Chain chain_of(const Evidence& evidence, const Walk& walk);

/// Several cards with one cause make one finding.
void add_merged(std::vector<Finding>& findings, const Finding& finding);

// The rest is each system's own, in linux/ and windows/.

/// For a card that OpenCL does not list.
Walk walk_gpu(const Evidence& evidence, const os::PciGpu& gpu);
/// Nothing for a driver that is in no trouble.
std::optional<Walk> walk_driver(const Evidence& evidence, const Driver& driver);

Fault loader_fault(const Evidence& evidence);
Fault driver_absent(const Evidence& evidence, DriverVendor vendor, const os::PciGpu* gpu);
Fault hardware_absent(const Evidence& evidence);
std::vector<Finding> registration_warnings(const Evidence& evidence);

struct Symptom {
  Code code;
  const char* cause;
  std::string fix;
};

/// What the words of a driver's compiler are known to mean.
std::optional<Symptom> compiler_symptom(const HostEnvironment& host, DriverVendor vendor, Link link,
                                        const Finding& failure);

/// Why CUDA has no device for this card. Null stands for one that the bus does not show.
Fault cuda_device_absent(const Evidence& evidence, const os::PciGpu* gpu);

}  // namespace gpucheck::doctor
