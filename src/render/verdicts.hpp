#pragma once

// What summary() says of each command that did its work. Each stands beside that command's screen.

#include <string>
#include <string_view>

#include "gpucheck/model/report.hpp"

namespace gpucheck::render {

/// Within kSummaryLength. Only the name gives way, so that the verdict is always whole.
std::string around_name(std::string_view before, const Device& device, std::string_view after);

std::string verdict_of_pass(const Report& report);
std::string verdict_of_teamwork(const Report& report);
std::string verdict_of_list(const Report& report);
std::string verdict_of_doctor(const Report& report);
std::string verdict_of_occupancy(const Report& report);
std::string verdict_of_sweep(const Report& report);
std::string verdict_of_stress(const Report& report);
std::string verdict_of_comparison(const Comparison& comparison);
std::string verdict_on_command(const CommandUse& use);

}  // namespace gpucheck::render
