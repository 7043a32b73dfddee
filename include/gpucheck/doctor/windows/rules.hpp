#pragma once

#include "gpucheck/doctor/advice.hpp"
#include "gpucheck/doctor/rules.hpp"

namespace gpucheck::doctor {

// advice.cpp
/// How to get a card maker's driver afresh.
std::string install_driver(Vendor vendor);

// adapters.cpp
/// For a card that is missing with nothing else to blame.
std::optional<Fault> remote_session_fault(const Evidence& evidence);

}  // namespace gpucheck::doctor
