#pragma once

#include <filesystem>
#include <vector>

#include "gpucheck/runner/worker_group.hpp"
#include "gpucheck/telemetry/monitor.hpp"

namespace gpucheck::runner {

/// The GPUs' sensors, and what they read before any device was opened.
struct Sensors {
  Sensors(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
          bool with_occupancy = false)
      : monitor(supervisor, sysroot, {.wakes_gpus = true, .with_occupancy = with_occupancy}) {}

  void read_idle();

  telemetry::Monitor monitor;
  std::vector<GpuReadings> idle;
};

/// Null if the device has no sensors.
const GpuReadings* idle_readings(const RunContext& context, const DeviceRun& run);

inline constexpr const char* kOutputCheck = "output";

/// Records sensor readings under load. Sends `keep_busy` to each remaining worker whose GPU passed
/// and has sensors, and samples until the utilization has settled. A reply from the worker fails
/// kOutputCheck. The workers are killed afterwards. Workers on the same device take turns. If
/// `busy_since` is set, all workers were already sent `keep_busy` at that time.
void observe_under_load(WorkerGroup& workers, const RunContext& context, const Json& keep_busy,
                        std::optional<Clock::time_point> busy_since = {});

}  // namespace gpucheck::runner
