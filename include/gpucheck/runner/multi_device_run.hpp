#pragma once

// One job, partitioned across all the requested devices.

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "gpucheck/runner/sizing.hpp"
#include "gpucheck/runner/worker_group.hpp"

namespace gpucheck::runner {

struct PartitionedJob {
  std::uint64_t items = 0;
  ChunkLimits limits;
  Throughput work;  ///< the total work: divided by seconds, it gives the throughput
  std::function<Json(Chunk)> request;
  /// Consumes a worker's reply, and rejects the device if the reply is wrong.
  std::function<void(DeviceRun&, Chunk, const worker::Message&)> accept;
};

class MultiDeviceRun {
 public:
  /// Times each device alone on the job's first chunks.
  MultiDeviceRun(const RunContext& context, WorkerGroup& workers, PartitionedJob job);

  /// Runs the whole job once. The chunks of a device that fails go to the others. False if none
  /// was left to finish it.
  bool run();

  /// Passes each device that is still active and completed a chunk, and adds the runs to the
  /// report. `values` are the job's results, or nothing if a device corrupted them.
  void conclude(const std::optional<Json>& values);

 private:
  struct DeviceQueue {
    DeviceRun* run;
    double rate_alone = 1;  // items per second, like `rate`
    double rate = 1;
    std::deque<Chunk> chunks;
    Clock::time_point busy_since;
    std::uint64_t done = 0;
  };

  void time_alone(DeviceQueue& queue);
  std::optional<Seconds> distribute(std::span<DeviceQueue> queues, std::uint64_t items);
  std::uint64_t collect(DeviceQueue& queue);

  const RunContext& context_;
  WorkerGroup& workers_;
  PartitionedJob job_;
  std::vector<DeviceQueue> queues_;
  std::vector<double> seconds_;
};

}  // namespace gpucheck::runner
