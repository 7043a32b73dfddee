#pragma once

// The kernel files that the command line names. Each function throws UsageError.

#include <string>

#include "gpucheck/worker/supervisor.hpp"
#include "gpucheck/workloads/saved_kernels.hpp"
#include "quantities.hpp"

namespace gpucheck::cli {

/// Without its byte order mark.
std::string read_text(Argument file, std::size_t limit, const worker::Supervisor& supervisor);

/// The options on one line. The file may have a BOM, CRLF, several lines and # comments.
std::string read_compiler_options(Argument file, const worker::Supervisor& supervisor);

workloads::SavedKernels read_saved_kernels(Argument file, const worker::Supervisor& supervisor);

}  // namespace gpucheck::cli
