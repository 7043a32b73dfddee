#pragma once

// The files behind --flags and --load. Both throw UsageError.

#include <string>

#include "gpucheck/worker/supervisor.hpp"
#include "gpucheck/workloads/saved_kernels.hpp"
#include "quantities.hpp"

namespace gpucheck::cli {

/// The options on one line. The file may have a BOM, CRLF, several lines and # comments.
std::string read_compiler_options(Argument file, const worker::Supervisor& supervisor);

workloads::SavedKernels read_saved_kernels(Argument file, const worker::Supervisor& supervisor);

}  // namespace gpucheck::cli
