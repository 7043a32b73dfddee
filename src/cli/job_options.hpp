#pragma once

#include <CLI/App.hpp>

#include "gpucheck/model/asian_job.hpp"

namespace gpucheck::cli {

/// The flags that describe the Asian option.
void add_job_options(CLI::App& app, AsianJob& job);

/// Throws UsageError for values that are each allowed, but together overflow single precision.
void check_job_limits(const AsianJob& job);

}  // namespace gpucheck::cli
