#pragma once

#include <string>

#include "gpucheck/model/report.hpp"
#include "gpucheck/render/style.hpp"

namespace gpucheck::render {

/// The report's summary, in the colour of its status.
std::string headline(const Report& report, const Style& style);

/// Each finding with its evidence and fix, errors first.
std::string findings_text(const Report& report, const Style& style);

}  // namespace gpucheck::render
