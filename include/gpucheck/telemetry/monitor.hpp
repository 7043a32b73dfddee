#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/readings.hpp"
#include "gpucheck/worker/supervisor.hpp"

namespace gpucheck::worker {
class Channel;
}

namespace gpucheck::telemetry {

inline constexpr std::string_view kSensorService = "sensors";

void serve_sensors(worker::Channel& channel);

/// Every GPU's sensors, read in one worker for each Source. It needs no OpenCL.
class Monitor {
 public:
  /// Starts the workers without waiting for them.
  Monitor(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
          bool with_occupancy = false);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  /// In order of PCI address. The GPUs of a source that is stuck or has died have every reading
  /// unknown; a stuck one is waited for only once, and is used again if it recovers.
  std::vector<GpuReadings> sample(bool fresh_totals = false);

  /// Why sources gave nothing at the last sample.
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  struct Feed;

  std::vector<std::unique_ptr<Feed>> feeds_;
};

/// By UUID or PCI address, never by position. Null if there is no such GPU.
const GpuReadings* readings_of(const Device& device, const std::vector<GpuReadings>& gpus);

}  // namespace gpucheck::telemetry
