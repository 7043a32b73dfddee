#pragma once

#include "../rules.hpp"

namespace gpucheck::program {

inline Finding as_proven(Finding finding) {
  finding.certainty = Certainty::proven;
  return finding;
}

// calls.cpp
/// From what the driver answered the program.
std::optional<Finding> known_call_failure(const ProgramEvidence& evidence);
std::optional<Finding> other_call_failure(const ProgramEvidence& evidence);

// environment.cpp
/// From what the program's own environment made of a driver, though gpucheck's works.
std::optional<Finding> environment_finding(const ProgramEvidence& evidence);
/// A line of evidence for each variable that was not as gpucheck has it, when it opened OpenCL:
/// the loader's, or else those that choose devices.
std::vector<std::string> opencl_variables_changed(const ProgramEvidence& evidence);

// libraries.cpp
std::optional<Finding> library_finding(const ProgramEvidence& evidence);

// load.cpp
std::optional<Finding> starvation(const ProgramRun& run);

}  // namespace gpucheck::program
