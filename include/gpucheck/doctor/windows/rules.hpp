#pragma once

#include "gpucheck/doctor/advice.hpp"
#include "gpucheck/doctor/rules.hpp"

namespace gpucheck::doctor {

// advice.cpp
/// How to install the vendor's current driver.
std::string install_driver(Vendor vendor);

// adapters.cpp
/// For a missing card that no other rule explains.
std::optional<Fault> remote_session_fault(const Evidence& evidence);

}  // namespace gpucheck::doctor
