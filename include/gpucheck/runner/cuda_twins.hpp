#pragma once

#include <map>

#include "gpucheck/runner/context.hpp"
#include "gpucheck/runner/open_device.hpp"
#include "gpucheck/runner/worker_group.hpp"

namespace gpucheck::runner {

/// For each OpenCL target that is one of NVIDIA's cards, its CUDA device, unless that is a target
/// too.
class CudaTwins {
 public:
  CudaTwins() = default;

  /// Looks for the twins of the cards for which `gains` holds through both APIs. There are none if
  /// CUDA is broken or the user named OpenCL, and CUDA is started only if a card could gain.
  explicit CudaTwins(
      const RunContext& context, bool (*gains)(const Device&) = [](const Device&) { return true; });

  /// What the run's worker is to open.
  [[nodiscard]] DeviceChoice choice_for(const DeviceRun& run) const;

  /// For workers in open_and_build. Notes in each result whether the twin took over.
  static void await_builds(WorkerGroup& workers);

 private:
  std::map<DeviceId, DeviceId> twins_;
};

}  // namespace gpucheck::runner
