#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/metric.hpp"
#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/stress.hpp"
#include "gpucheck/model/sweep.hpp"

namespace gpucheck {

using Json = nlohmann::ordered_json;

enum class Outcome { pass, wrong_result, driver_failure, skipped };

std::string_view name_of(Outcome outcome);

/// What a worker was doing, in execution order.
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
  std::optional<double> limit;  ///< the theoretical peak of this kernel on this card
  std::optional<double> share_of_limit;
};

struct Speedup {
  double value = 0;
  DeviceId against;
};

/// One device's share of a multi-device job.
struct Partition {
  double fraction = 0;
  double throughput_alone = 0;  ///< on the job's first chunks, with the other devices idle
};

/// One workload on one device. Only a result that passed has a throughput and a speedup.
struct Result {
  std::string workload;
  DeviceId device;
  bool requested = true;  ///< false when the device ran only for comparison
  Outcome status = Outcome::skipped;
  std::optional<std::string> reason;
  std::optional<Stage> failed_while;                    ///< for a driver_failure
  DriverErrorKind error_kind = DriverErrorKind::other;  ///< for a driver_failure; not saved
  std::optional<bool> timed_out;  ///< true if its only failure was to miss the deadline
  Timing seconds;
  std::optional<Throughput> throughput;
  std::optional<Speedup> speedup;
  Json job;                        ///< like `values`, in a form that only its workload knows
  std::optional<bool> auto_sized;  ///< gpucheck chose the job's size
  std::optional<std::string> compiler_options;  ///< the user's own
  std::optional<std::uint64_t> size;            ///< of a job that has no other parameters
  Json values = Json::array();
  std::vector<Metric> figures;
  std::optional<Partition> share;
  std::vector<SweepPoint> points;
  std::optional<BreakEven> break_even;
  std::optional<StressRecord> stress;
  std::vector<Check> checks;
  std::optional<double> baseline_ratio;     ///< its speed over --baseline's, in its weakest metric
  std::vector<std::string> missed_gates;    ///< the cause of each such finding
  std::optional<Api> ran_through;           ///< if another API than the device's own did the work
  std::optional<GpuReadings> idle, loaded;  ///< before gpucheck opened the GPU, and under its load

  /// The API that did the work.
  [[nodiscard]] Api api() const { return ran_through.value_or(device.api); }
};

/// A multi-device job that finished with a correct result.
struct MultiDeviceResult {
  std::string workload;
  Timing seconds;
  Throughput throughput;
  /// The throughput over the sum of the devices' solo throughputs, if every device did its part.
  std::optional<double> efficiency;
  Json values = Json::array();
};

}  // namespace gpucheck
