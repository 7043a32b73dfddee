#pragma once

#include <filesystem>
#include <vector>

#include "gpucheck/telemetry/monitor.hpp"

namespace gpucheck::workloads {

/// The GPUs' sensors, and what they read before any device was opened.
struct Sensors {
  Sensors(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
          bool with_occupancy = false)
      : monitor(supervisor, sysroot, with_occupancy) {}

  void read_idle();

  telemetry::Monitor monitor;
  std::vector<GpuReadings> idle;
};

}  // namespace gpucheck::workloads
