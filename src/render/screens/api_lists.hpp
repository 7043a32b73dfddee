#pragma once

// What the screens say of OpenCL and CUDA on one card.

#include "result_tables.hpp"

namespace gpucheck::render {

/// The headline, where one API works on a card and the other does not, or neither finds one.
std::optional<std::string> verdict_on_apis(const Report& report);

/// "GPU compute", unless an NVIDIA card was tried through one API only: then that API.
std::string what_works(const Report& report, const Device& device);

/// The line on a CUDA trial that passed, if there was one.
std::string cuda_trial_line(const Report& report, const Style& style);

/// For each card that ran through both APIs, CUDA's speeds over OpenCL's.
std::string api_ratio_lines(const Report& report, const Results& results, const Style& style);

}  // namespace gpucheck::render
