#pragma once

// The steps that rules for any system advise, each in the words of this one. Lines that start with
// "$ " are commands.

#include <string>
#include <string_view>

#include "gpucheck/doctor/evidence.hpp"

namespace gpucheck::doctor {

/// A command line, and how to run it with the rights that it needs.
std::string as_root(const HostEnvironment& host, std::string_view command);

/// The commands that make these changes in a shell.
std::string change_environment(const os::EnvironmentChanges& changes);

/// How to make such a change for good.
const char* how_to_make_permanent(bool sets_variable);

/// How to see in the system's log whether a card of this vendor failed.
std::string consult_system_log(const HostEnvironment& host, Vendor vendor);

const char* free_device_memory();

}  // namespace gpucheck::doctor
