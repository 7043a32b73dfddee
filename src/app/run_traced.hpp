#pragma once

#include "context.hpp"
#include "gpucheck/program/diagnosis.hpp"

namespace gpucheck::app {

/// Runs the user's command to completion, while sampling the sensors and tracing its calls. If the
/// command cannot be started, this returns nothing and records why in the report and in `payload`.
std::optional<program::ProgramRun> run_traced(const Context& context,
                                              const std::vector<std::string>& command,
                                              Seconds interval, os::EnvironmentChanges changes,
                                              ProgramPayload& payload);

}  // namespace gpucheck::app
