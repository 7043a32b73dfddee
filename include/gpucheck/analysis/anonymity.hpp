#pragma once

#include <string>
#include <vector>

#include "gpucheck/model/report.hpp"

namespace gpucheck::analysis {

/// Takes out the host's and the user's names, home folders and UUIDs. `names` adds to those that
/// the report itself reveals.
void anonymise(Report& report, std::vector<std::string> names);

}  // namespace gpucheck::analysis
