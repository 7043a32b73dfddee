#pragma once

#include <filesystem>
#include <memory>
#include <semaphore>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/report.hpp"
#include "gpucheck/telemetry/source.hpp"
#include "gpucheck/worker/channel.hpp"
#include "gpucheck/worker/supervisor.hpp"

namespace gpucheck::telemetry {

inline constexpr std::string_view kSensorService = "sensors";

void serve_sensors(worker::Channel& channel);

/// Every GPU's sensors, read in one worker for each Source. It needs no compute API.
class Monitor {
 public:
  /// Starts the workers without waiting for them.
  Monitor(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
          SourceOptions options = {});
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  /// Returns the GPUs in order of PCI address. If a source is stuck or has died, all readings of
  /// its GPUs are unknown. A stuck source is waited for only once, and is used again if it
  /// recovers.
  std::vector<GpuReadings> sample(bool fresh_totals = false);

  /// Reading health takes two calls, so that other work can run in between. A source that is stuck
  /// or has died returns no cards. Use a monitor either for these calls or for sample().
  void request_health();
  std::vector<HealthReadings> await_health(Seconds timeout);

  /// Whether a source has an unanswered request.
  [[nodiscard]] bool is_stuck() const;

  /// Why sources gave nothing at the last sample.
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  struct SourceWorker;

  std::vector<std::unique_ptr<SourceWorker>> sources_;
};

/// The GPUs that match a device by UUID or PCI address, never by index. There can be several where
/// AMD's driver reports one address for all, as on the MI300A.
std::vector<const GpuReadings*> candidates_for(const Device& device,
                                               const std::vector<GpuReadings>& gpus);

/// Null unless exactly one GPU matches.
const GpuReadings* readings_of(const Device& device, const std::vector<GpuReadings>& gpus);

/// Samples some GPUs' sensors in the background, while other work goes on.
class Recorder {
 public:
  /// `traces` receives one trace for each device that has sensors. It must not be accessed until
  /// this object is destroyed.
  Recorder(const worker::Supervisor& supervisor, std::filesystem::path sysroot,
           std::vector<Device> devices, std::vector<Trace>& traces);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

 private:
  std::binary_semaphore ending_{0};
  std::thread thread_;
};

/// Warnings about a GPU, from its readings before gpucheck opened it and under gpucheck's load.
std::vector<Finding> assess(const GpuReadings& idle, const GpuReadings& loaded);

}  // namespace gpucheck::telemetry
