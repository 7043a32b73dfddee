#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/statistics.hpp"

namespace gpucheck::telemetry {

/// The sensors of one kind of GPU. Any call can block or crash, so gpucheck itself uses a Monitor.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Rates that come from counters are unknown at the first call. Totals that are dear to read
  /// (energy and ECC errors under NVML) may be up to 10 s old, unless `fresh_totals` is set.
  virtual std::vector<GpuReadings> read(Clock::time_point now, bool fresh_totals) = 0;
};

/// NVIDIA's GPUs, through NVML. Throws DriverError or os::LibraryError.
std::unique_ptr<Source> open_nvml(const std::filesystem::path& sysroot, bool with_occupancy);

/// The GPUs under amdgpu, i915 and xe, through sysfs and the processes' fdinfo.
std::unique_ptr<Source> open_drm(const std::filesystem::path& sysroot);

}  // namespace gpucheck::telemetry
