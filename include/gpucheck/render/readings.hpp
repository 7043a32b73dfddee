#pragma once

// Sensor readings as text. Each function gives whole lines.

#include <deque>
#include <string>
#include <vector>

#include "gpucheck/model/report.hpp"
#include "gpucheck/render/style.hpp"

namespace gpucheck::render {

/// Recent samples, oldest first.
using History = std::deque<std::vector<GpuReadings>>;

/// The newest sample with its past, in at most `rows` lines of `style.columns`.
std::string live_view(const History& history, std::size_t rows, const Style& style);

/// One line for the sample in `report.gpus`.
std::string sample_line(const Report& report);

std::string csv_header();
/// One row for each GPU in `report.gpus`.
std::string csv_rows(const Report& report);

/// What `watch` says at its end: a command's use of the GPU, or why there is nothing to watch.
std::string watch_text(const Report& report, const Style& style);

}  // namespace gpucheck::render
