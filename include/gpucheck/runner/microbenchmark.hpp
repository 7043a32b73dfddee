#pragma once

// The workloads that measure one device's hardware: each gives a few metrics, and checks
// its own results in the worker.

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/model/interface.hpp"
#include "gpucheck/runner/checked_kernel.hpp"
#include "gpucheck/runner/context.hpp"
#include "gpucheck/worker/channel.hpp"

namespace gpucheck::runner {

/// The device gave something else than it must. The message says what and where.
class WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Decides how often to repeat a measurement.
class StoppingRule {
 public:
  StoppingRule(std::optional<unsigned> iterations, std::function<void()> heartbeat)
      : iterations_(iterations), heartbeat_(std::move(heartbeat)) {}

  /// Whether to run again, given each run's seconds so far.
  [[nodiscard]] bool wants_more(const std::vector<double>& seconds) const;

  /// The same for runs so short that `usual` of them take no time.
  [[nodiscard]] bool wants_more(std::size_t done, std::size_t usual) const;

 private:
  std::optional<unsigned> iterations_;
  std::function<void()> heartbeat_;
};

class Microbenchmark : public Interface {
 public:
  /// Gives the metrics that its workload declares, by name. Throws WrongResult.
  virtual std::vector<Metric> measure(const StoppingRule& rule) = 0;

  /// If not, each metric will have only a reason, and the result is skipped.
  [[nodiscard]] virtual bool can_measure() const { return true; }
};

/// Builds a microbenchmark's kernels.
using OpenMicrobenchmark = std::unique_ptr<Microbenchmark> (*)(backend::Context& context,
                                                               std::uint64_t seed);

void serve_microbenchmark(worker::Channel& channel, OpenMicrobenchmark open);

/// Through which API a card is measured.
enum class ApiUse {
  own,
  cuda_if_possible  ///< also for an OpenCL device that has one of the CudaTwins
};

/// Leaves out the host, and adds each metric's share of its peak.
void run_microbenchmark(const RunContext& context, std::string_view workload,
                        std::span<const MetricSpec> specs, ApiUse api);

/// The median of `samples`, which must not be empty, with their spread.
Metric median_metric(std::string name, const std::vector<double>& samples);

/// The same for `work` over each of `seconds`.
Metric rate_of(std::string name, double work, std::vector<double> seconds);

/// Its operations a second, under the name of its type. Throws WrongResult.
Metric measure_rate(CheckedKernel& kernel, const StoppingRule& rule);

}  // namespace gpucheck::runner
