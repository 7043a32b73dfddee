#pragma once

// Reports as text for people. Each function gives whole lines.

#include <optional>
#include <string>
#include <string_view>

#include "gpucheck/model/report.hpp"
#include "gpucheck/render/style.hpp"

namespace gpucheck::render {

/// The verdict in one sentence of at most 80 characters.
std::string summary(const Report& report);

/// A message for stderr, broken at spaces.
std::string complaint_text(std::string_view message, const Style& style);

/// Only the verdict and the findings.
std::string brief_text(const Report& report, const Style& style);

std::string check_text(const Report& report, const Style& style);
std::string bench_text(const Report& report, const Style& style);
std::string sweep_text(const Report& report, const Style& style);
std::string stress_text(const Report& report, const Style& style);
std::string compare_text(const Report& report, const Style& style);
std::string doctor_text(const Report& report, const Style& style);
std::string occupancy_text(const Report& report, const Style& style);
std::string list_text(const Report& report, const Style& style);

/// The devices under stress, as they are now.
std::string stress_lines(const Report& report, const std::vector<const Result*>& results);

/// The activity's lines, narrower than `columns` and without the last end. `tick` turns the
/// spinner.
std::string progress_line(std::string_view activity, std::optional<double> fraction,
                          std::size_t tick, std::size_t columns);

}  // namespace gpucheck::render
