#pragma once

#include "../rules.hpp"

namespace gpucheck::program {

inline Finding seen_directly(Finding finding) {
  finding.certainty = Certainty::proven;
  return finding;
}

// calls.cpp
/// From what the driver answered the program.
std::optional<Finding> refused_call(const ProgramEvidence& evidence);
std::optional<Finding> unexplained_call(const ProgramEvidence& evidence);

// environment.cpp
/// From what the program's own environment made of a driver, though gpucheck's works.
std::optional<Finding> spoiled_environment(const ProgramEvidence& evidence);
/// A line of evidence for each variable that was not as gpucheck has it, when it opened OpenCL:
/// the loader's, or else those that choose devices.
std::vector<std::string> opencl_variables_changed(const ProgramEvidence& evidence);

// libraries.cpp
std::optional<Finding> library_finding(const ProgramEvidence& evidence);

// load.cpp
std::optional<Finding> starvation(const ProgramRun& run);

}  // namespace gpucheck::program
