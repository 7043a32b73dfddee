#pragma once

#include <span>
#include <string_view>

#include "gpucheck/devices/selection.hpp"
#include "gpucheck/model/report.hpp"
#include "gpucheck/worker/supervisor.hpp"
#include "gpucheck/workloads/sensors.hpp"
#include "gpucheck/workloads/settings.hpp"

namespace gpucheck::worker {
class Channel;
}

namespace gpucheck::opencl {
struct Capabilities;
}

namespace gpucheck::workloads {

/// What a workload is to do, and where its results go.
struct Assignment {
  const Settings& settings;
  std::span<const devices::Target> targets;
  worker::Supervisor& supervisor;
  Report& report;
  Sensors* sensors = nullptr;  ///< to read under load
};

/// One way to run a workload, in gpucheck itself. It adds one result for each target that it can
/// use, also when it throws Stopped.
using Conduct = void (*)(const Assignment&);

struct Workload {
  std::string_view name;  ///< also the name of its worker service
  std::string_view description;
  /// Runs in one worker for each target.
  void (*serve)(worker::Channel&);
  Conduct bench = nullptr;
  Conduct together = nullptr;
  Conduct sweep = nullptr;
  bool runs_on_host = true;
};

std::span<const Workload> catalogue();

/// Null for an unknown name.
const Workload* find_workload(std::string_view name);

/// Builds the Monte Carlo kernel for each target and runs nothing. A failure goes to the report.
SavedKernels build_kernels(const Assignment& assignment);

/// The options with which the default job builds kernels/asian.cl at this group size.
std::string bundled_kernel_options(const opencl::Capabilities& device, unsigned group_size);

}  // namespace gpucheck::workloads
