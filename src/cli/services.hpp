#pragma once

// How gpucheck starts itself as a worker, and how it knows that it is one.

#include <string>
#include <vector>

#include "gpucheck/os/process.hpp"

namespace gpucheck::cli {

os::Command worker_command();

/// Does not return if these are the arguments of a worker.
void serve_if_worker(const std::vector<std::string>& arguments);

}  // namespace gpucheck::cli
