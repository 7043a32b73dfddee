#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/asian_job.hpp"
#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/stress.hpp"
#include "gpucheck/model/sweep.hpp"

namespace gpucheck {

enum class Outcome { pass, wrong_result, driver_failure, skipped };

std::string_view name_of(Outcome outcome);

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

/// Fills in the total time and its spread. `samples` must not be empty.
void set_samples(Timing& seconds, std::vector<double> samples);

struct Throughput {
  double value = 0;
  std::string unit;
};

struct Speedup {
  double value = 0;
  std::string against;  ///< a device id
};

inline constexpr const char* kBytesPerSecond = "bytes/s";
inline constexpr const char* kOperationsPerSecond = "operations/s";
inline constexpr const char* kStepsPerSecond = "steps/s";
inline constexpr const char* kSeconds = "s";

/// One of several things that a workload measures.
struct Figure {
  std::string name;
  std::string unit;
  std::optional<double> value;        ///< the median
  std::optional<double> spread;       ///< the median absolute deviation
  std::optional<std::string> reason;  ///< why there is no value
  std::optional<double> limit;        ///< the hardware's, in theory
  std::optional<double> share_of_limit;
};

/// A device's part in a job that several shared.
struct Share {
  double fraction = 0;
  double throughput_alone = 0;  ///< on the job's first pieces, with the others at rest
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
  std::optional<bool> auto_sized;               ///< gpucheck chose the job's paths
  std::optional<std::string> compiler_options;  ///< the user's own
  std::optional<std::uint64_t> size;            ///< N of `matrix`
  std::vector<AsianValue> values;
  std::vector<Figure> figures;
  std::optional<Share> share;
  std::vector<SweepPoint> points;
  std::optional<BreakEven> break_even;
  std::optional<StressRecord> stress;
  std::vector<Check> checks;
  std::optional<GpuReadings> idle, loaded;  ///< before gpucheck opened the GPU, and under its load
};

/// A job that several devices shared, finished and got right.
struct Teamwork {
  std::string workload;
  Timing seconds;
  Throughput throughput;
  std::optional<double> efficiency;  ///< over the throughputs alone, if all did their part
  std::vector<AsianValue> values;
};

}  // namespace gpucheck
