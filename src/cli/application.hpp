#pragma once

#include <string>
#include <vector>

namespace gpucheck::cli {

/// The whole program, from its arguments (without its name) to its exit code.
int run(const std::vector<std::string>& arguments);

}  // namespace gpucheck::cli
