#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/asian_job.hpp"
#include "gpucheck/model/readings.hpp"

namespace gpucheck {

enum class Outcome { pass, wrong_result, driver_failure, skipped };

/// What a worker was doing, in the order in which a device gets there.
enum class Stage { loading, context, building, running };

enum class CheckStatus { pass, fail, inconclusive, not_run };

struct Check {
  std::string name;
  CheckStatus status = CheckStatus::not_run;
  std::string detail;
};

/// Times in seconds; `kernel` and `total` are medians.
struct Timing {
  std::optional<double> kernel;
  std::optional<double> total;
  std::optional<double> build;
  std::optional<double> spread;  ///< median absolute deviation of the samples
  std::vector<double> samples;   ///< each run's total time
};

struct Throughput {
  double value = 0;
  std::string unit;
};

struct Speedup {
  double value = 0;
  std::string against;  ///< a device id
};

/// One workload on one device. Only a result that passed has a throughput and a speedup.
struct Result {
  std::string workload;
  std::string device;
  bool requested = true;  ///< false when the device ran only for comparison
  Outcome status = Outcome::skipped;
  std::optional<std::string> reason;
  std::optional<Stage> failed_while;  ///< for a driver_failure
  Timing seconds;
  std::optional<Throughput> throughput;
  std::optional<Speedup> speedup;
  std::optional<AsianJob> job;
  std::vector<AsianValue> values;
  std::vector<Check> checks;
  std::optional<GpuReadings> idle, loaded;  ///< before gpucheck opened the GPU, and under its load
};

}  // namespace gpucheck
