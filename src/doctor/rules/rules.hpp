#pragma once

// Each rule looks at one part of the chain, and gives the fault there if there is one.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpucheck/doctor/evidence.hpp"
#include "gpucheck/model/chain.hpp"

namespace gpucheck::doctor {

struct Fault {
  Link link = Link::kernel_driver;
  Finding finding;
};

/// A fault is proven if removing it was seen to help, or if the failure itself was seen.
inline Fault fault_at(Link link, const char* code, bool is_proven, std::string cause,
                      std::vector<std::string> evidence, std::optional<std::string> fix) {
  return {link,
          {code, Severity::error, is_proven ? Certainty::proven : Certainty::suspected,
           std::move(cause), std::move(evidence), std::move(fix)}};
}

// kernel_side.cpp
std::optional<Fault> kernel_driver_fault(const Evidence& evidence, const os::PciGpu& gpu);

// node_access.cpp
std::optional<Fault> node_fault(const Evidence& evidence, std::span<const std::string> paths);
/// For an NVIDIA card that is missing though its driver works: schedulers and containers do that.
std::optional<Fault> withheld_card(const Evidence& evidence, const os::PciGpu& gpu);

// registration.cpp
Fault loader_fault(const Evidence& evidence);
/// `shown` is the wanted device if the driver, loaded alone, shows it.
std::optional<Fault> registration_fault(const Evidence& evidence, const Driver& driver,
                                        const Device* shown);

// loading.cpp
std::optional<Fault> loading_fault(const Evidence& evidence, const Driver& driver);

// absence.cpp
Fault driver_absent(const Evidence& evidence, Family family, const os::PciGpu* gpu);
/// For a driver that loads and still shows no device for this card.
Fault device_refused(const Evidence& evidence, const Driver& driver, const os::PciGpu* gpu);
Fault hardware_absent(const Evidence& evidence);

// variables.cpp
/// `changes` made `device` appear or, from the link `context` on, pass.
Fault cured_by(const Evidence& evidence, const os::EnvironmentChanges& changes,
               const Device& device, Link link);

// execution.cpp
std::optional<Fault> execution_fault(const Evidence& evidence, const Device& device,
                                     const Trial& trial);

// frailties.cpp: what works today, but may not for another program
std::vector<Finding> frailties(const Evidence& evidence);

}  // namespace gpucheck::doctor
