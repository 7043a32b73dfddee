#pragma once

#include "context.hpp"
#include "gpucheck/program/diagnosis.hpp"

namespace gpucheck::app {

/// Runs the user's command to its end, under the sensors and the observer. Gives nothing if it
/// cannot be started, and then says why in the report and in `payload`.
std::optional<program::ProgramRun> run_traced(const Context& context,
                                              const std::vector<std::string>& command,
                                              Seconds interval, os::EnvironmentChanges changes,
                                              ProgramPayload& payload);

}  // namespace gpucheck::app
