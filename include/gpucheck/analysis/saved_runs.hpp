#pragma once

#include <string_view>
#include <vector>

#include "gpucheck/model/report.hpp"

namespace gpucheck::analysis {

/// The run in a JSON document of any release, or the runs in an array of them. All their text is
/// made printable. Throws UsageError, giving only the cause.
std::vector<Report> runs_in(std::string_view document);

}  // namespace gpucheck::analysis
