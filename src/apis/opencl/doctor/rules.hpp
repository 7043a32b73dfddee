#pragma once

// OpenCL's rules. Each is a pure function of the evidence.

#include <optional>
#include <string>
#include <vector>

#include "evidence.hpp"

namespace gpucheck::doctor::opencl {

/// Applies all the rules to the evidence.
Examination examine(Evidence evidence);

/// One GPU, device or driver, and the first step that fails for it. The pointers point into the
/// evidence.
struct Diagnosis {
  const os::PciGpu* gpu = nullptr;
  const Driver* driver = nullptr;
  const Device* device = nullptr;  ///< set if the device is listed
  const Device* hidden = nullptr;  ///< set if only an experiment listed the device
  std::optional<Fault> fault;
};

// diagnosis.cpp

/// Like doctor::fixed_by(), with specific causes for the loader's and the drivers' variables.
Fault fixed_by_variable(const Evidence& evidence, const os::EnvironmentChanges& changes,
                        const Device& device, ChainLink link);
/// Completes the diagnosis if a change of environment was seen to bring a wanted device back.
bool find_environment_fix(const Evidence& evidence, const Wanted& wanted, Diagnosis& diagnosis);
/// Every listed device, every GPU that is not listed, and every other driver that has a fault.
std::vector<Diagnosis> diagnose_all(const Evidence& evidence);

// execution.cpp
std::optional<Fault> execution_fault(const Evidence& evidence, const Device& device,
                                     const SmokeTest& test);

// warnings.cpp: what works today, but may not for another program
std::vector<Finding> warnings(const Evidence& evidence);

// The rest is implemented per operating system, in linux/ and windows/.

/// For a card on the bus that OpenCL does not list.
Diagnosis diagnose_gpu(const Evidence& evidence, const os::PciGpu& gpu);
/// For a card that is not visible on the PCI bus, and that no driver's fault explains.
Fault non_pci_card_fault(const Evidence& evidence, const Card& card);
/// Empty for a driver without a fault.
std::optional<Diagnosis> diagnose_driver(const Evidence& evidence, const Driver& driver);

Fault loader_fault(const Evidence& evidence);
Fault driver_absent(const Evidence& evidence, DriverVendor vendor, const os::PciGpu* gpu);
Fault hardware_absent(const Evidence& evidence);
std::optional<Fault> loading_fault(const Evidence& evidence, const Driver& driver);
std::vector<Finding> registration_warnings(const Evidence& evidence);

struct Symptom {
  Code code;
  const char* cause;
  std::string fix;
};

/// Recognises known errors in the output of a driver's compiler.
std::optional<Symptom> compiler_symptom(const HostEnvironment& host, DriverVendor vendor,
                                        ChainLink link, const Finding& failure);

}  // namespace gpucheck::doctor::opencl
