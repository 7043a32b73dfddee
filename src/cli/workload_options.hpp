#pragma once

#include <CLI/App.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::cli {

/// Workload::bench, ::together or ::sweep.
using Way = workloads::Conduct workloads::Workload::*;
using Workloads = std::vector<const workloads::Workload*>;

/// Those that can be run this way, in the catalogue's order.
Workloads workloads_for(Way way);

/// Throws UsageError for a name that is none of them.
const workloads::Workload* workload_named(const std::string& name, Way way,
                                          bool allows_all = false);

/// Adds a line for each to --help.
void describe_workloads(CLI::App& app, Way way);

/// The heading in --help of the flags that only this workload reads.
std::string group_of(std::string_view workload);

/// Throws UsageError if a flag was given whose workload is not among the chosen.
void refuse_idle_flags(const CLI::App& app, const Workloads& chosen);

}  // namespace gpucheck::cli
