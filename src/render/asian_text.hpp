#pragma once

#include <span>
#include <string>

#include "gpucheck/model/asian_job.hpp"
#include "gpucheck/render/style.hpp"

namespace gpucheck::render {

/// "Asian option, 8 volatilities x 20 M paths x 11 fixings".
std::string job_text(const AsianJob& job);

/// The option's terms and the seed.
std::string option_text(const AsianJob& job);

std::string values_table(std::span<const AsianValue> values, const Style& style);

}  // namespace gpucheck::render
