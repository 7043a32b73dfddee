#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "blocks.hpp"
#include "engine.hpp"
#include "gpucheck/runner/sizing.hpp"
#include "gpucheck/runner/sweep.hpp"

namespace gpucheck::workloads::asian {

/// One segment of a job, to be run repeatedly.
struct RunRequest {
  Job job;
  BlockRange blocks;
  std::optional<unsigned> iterations;  ///< if unset, repeat until the spread settles
  double budget_seconds = 0;           ///< for all the runs of the whole job
  bool on_one_thread = false;          ///< for the host
};

/// The results of a measurement. A long one is sent in parts, each holding only the times that are
/// new since the previous part.
struct RunRecord {
  runner::PhaseTimes times;
  std::vector<double> kernel_seconds;  ///< by the device's clock; shorter if that failed
  unsigned runs = 0;                   ///< including warm-up runs
  std::optional<std::uint64_t> unwritten_block;
  std::optional<std::uint64_t> changed_block;  ///< differs between the first and the last run
  double waiting_fraction = 0;  ///< the fraction of thread time spent waiting for a core
  bool is_last = true;
};

/// A chunk of a partitioned job, at most one segment long, to be run once.
struct ChunkRequest {
  Job job;
  BlockRange blocks;
};

struct ChunkRecord {
  std::vector<Moments> totals;  ///< by volatility
  BlockSums last{};
};

/// Times an engine, and applies the repeat check.
class EngineTimer {
 public:
  /// `on_progress` is called after every launch, with the fraction done.
  EngineTimer(Engine& engine, std::function<void(double)> on_progress);

  /// Warms the engine up and returns its rough speed in steps per second. The job need not be
  /// sized.
  double calibrate(Job job);

  /// Returns the last part of the record. Earlier parts go to `on_part`, several times per second.
  RunRecord measure(const RunRequest& request,
                    const std::function<void(const RunRecord&)>& on_part = {});

  ChunkRecord run_chunk(const ChunkRequest& request);

  /// Launches back to back, without transfers, so that the sensors can be read under load.
  [[noreturn]] void keep_busy(Job job);

  /// The output of the first run of the last measurement.
  [[nodiscard]] std::span<const BlockSums> sums() const { return first_output_; }

 private:
  struct Run {
    std::span<const BlockSums> output;
    Seconds upload{}, launches{}, total{};
    std::optional<Seconds> kernel;
  };

  /// Reports progress from `from` to `to`.
  Run run_once(const Job& job, BlockRange blocks, double from, double to);
  bool repeats_first(const Run& run, std::uint64_t first_block, RunRecord& record);

  Engine& engine_;
  std::function<void(double)> on_progress_;
  runner::LaunchSizer sizer_;
  Seconds block_time_{};
  std::vector<BlockSums> first_output_;
};

}  // namespace gpucheck::workloads::asian
