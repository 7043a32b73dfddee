#pragma once

// Reports and sensor readings as text for people. Each function gives whole lines.

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/report.hpp"
#include "gpucheck/render/style.hpp"

namespace gpucheck::render {

/// The verdict in one sentence of at most 80 characters.
std::string summary(const Report& report);

/// A message for stderr, broken at spaces.
std::string error_text(std::string_view message, const Style& style);

/// Only the verdict and the findings.
std::string brief_text(const Report& report, const Style& style);

/// Each finding with its evidence and fix, errors first.
std::string findings_text(const Report& report, const Style& style);

/// The screen of the report's command. A saved run that is shown again gets full_text().
std::string text(const Report& report, const Style& style);

/// The devices under stress, as they are now.
std::string stress_lines(const Report& report, const std::vector<const Result*>& results);

/// The activity's lines, narrower than `columns` and without the last end. `tick` turns the
/// spinner.
std::string progress_line(std::string_view activity, std::optional<double> fraction,
                          std::size_t tick, std::size_t columns);

/// Recent samples, oldest first.
using History = std::deque<std::vector<GpuReadings>>;

/// The newest sample with its past, in at most `rows` lines of `style.columns`.
std::string live_view(const History& history, std::size_t rows, const Style& style);

/// One line for the sample.
std::string sample_line(const System& system, const WatchPayload& sample);

std::string csv_header();
/// One row for each GPU in it.
std::string csv_rows(const System& system, const WatchPayload& sample);

}  // namespace gpucheck::render
