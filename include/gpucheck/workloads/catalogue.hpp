#pragma once

#include <span>
#include <string_view>

#include "gpucheck/devices/selection.hpp"
#include "gpucheck/model/report.hpp"
#include "gpucheck/worker/supervisor.hpp"
#include "gpucheck/workloads/settings.hpp"

namespace gpucheck::worker {
class Channel;
}

namespace gpucheck::workloads {

/// What a workload is to do, and where its results go.
struct Assignment {
  const Settings& settings;
  std::span<const devices::Target> targets;
  worker::Supervisor& supervisor;
  Report& report;
};

struct Workload {
  std::string_view name;  ///< also the name of its worker service
  std::string_view description;
  /// Runs in gpucheck itself. Adds one result for each target, also when it throws Stopped.
  void (*run)(const Assignment&);
  /// Runs in one worker for each target.
  void (*serve)(worker::Channel&);
};

std::span<const Workload> catalogue();

/// Null for an unknown name.
const Workload* find_workload(std::string_view name);

/// Builds the Monte Carlo kernel for each target and runs nothing. A failure goes to the report.
SavedKernels build_kernels(const Assignment& assignment);

}  // namespace gpucheck::workloads
