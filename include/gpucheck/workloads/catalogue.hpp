#pragma once

#include "gpucheck/model/report.hpp"
#include "gpucheck/workloads/workload.hpp"

namespace gpucheck::workloads {

using Workloads = std::vector<const Workload*>;

/// In the order of src/workloads/catalogue.inc.
const std::vector<Workload>& catalogue();

/// The workloads that support this mode.
Workloads workloads_for(Mode mode);

/// The names of those that the host can run too: "asian or matrix".
std::string host_workload_names(Mode mode);

/// An unknown name, which a saved run may contain, gives an unnamed workload that supports no mode.
const Workload& workload_named(std::string_view name);

/// The first workload, which `check`, `doctor` and `occupancy` run. It is the only one whose
/// speedup compares pure computation on both sides.
const Workload& primary();

/// The first workload that has `sweep` but no `bench`.
const Workload& default_sweep();

/// The workload whose speedups represent the run: the primary one, else the first that has a
/// speedup, else the first that ran.
std::string leading_workload(const Report& report);

}  // namespace gpucheck::workloads
