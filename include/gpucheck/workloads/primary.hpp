#pragma once

// Functions that only the primary workload provides. Its folder defines them.

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/runner/context.hpp"
#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::workloads {

/// Settings for a job small enough that every check covers all of it.
Settings smoke_test_settings();

/// For RunContext::early_worker. It loads the drivers while the devices are still being listed.
runner::EarlyWorker start_early_worker(worker::Supervisor& supervisor, Api api);

/// The default job's kernel at this group size.
backend::ProgramSource primary_program(const backend::Capabilities& device, unsigned group_size);
std::string primary_source();

/// Builds the kernel for each target and runs nothing. A failure goes to the report.
runner::SavedKernels build_primary(const RunContext& context);

}  // namespace gpucheck::workloads
