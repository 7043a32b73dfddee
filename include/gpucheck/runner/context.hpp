#pragma once

#include <any>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <typeindex>
#include <vector>

#include "gpucheck/devices/selection.hpp"
#include "gpucheck/model/report.hpp"
#include "gpucheck/model/statistics.hpp"
#include "gpucheck/runner/saved_kernels.hpp"
#include "gpucheck/worker/worker.hpp"

namespace gpucheck::runner {

/// How long to spend on a measurement that the user did not size.
struct TimeBudget {
  Seconds run;     ///< one run on the slowest device
  Seconds budget;  ///< all the repeats on one device
};

inline constexpr TimeBudget kQuick{Seconds(0.1), Seconds(0.3)};
inline constexpr TimeBudget kThorough{Seconds(1.0 / 3), Seconds(1.5)};

/// The settings shared by all workloads of one command.
struct Settings {
  std::uint64_t seed = 1;
  std::vector<std::uint64_t> sweep_sizes;  ///< ascending; empty for the workload's own
  TimeBudget time_budget = kThorough;
  std::optional<unsigned> iterations;
  std::optional<Seconds> timeout;  ///< of the whole command
  std::string compiler_options;
  std::optional<SavedKernels> load;  ///< run these instead of building
  std::map<std::type_index, std::any> workload_options;

  /// A workload's options, keyed by their type, for its flags to modify.
  template <class Options>
  Options& edit() {
    return std::any_cast<Options&>(
        workload_options.try_emplace(typeid(Options), Options()).first->second);
  }

  template <class Options>
  [[nodiscard]] Options get() const {
    return workload_options.contains(typeid(Options))
               ? std::any_cast<Options>(workload_options.at(typeid(Options)))
               : Options();
  }
};

struct Sensors;

/// A worker that has loaded the drivers of one API already.
struct EarlyWorker {
  Api api;
  std::unique_ptr<worker::Worker> worker;
};

/// What a workload is to do, and where its results go.
struct RunContext {
  const Settings& settings;
  std::span<const devices::Target> targets;
  worker::Supervisor& supervisor;
  Report& report;
  Sensors* sensors = nullptr;  ///< to read under load
  /// Called during a long run with each device's result so far and the fraction of the time
  /// elapsed.
  std::function<void(const std::vector<const Result*>&, double fraction)> display;
  /// Called once the kernels are built. It stops any background work that would disturb the timing.
  std::function<void()> before_timing;
  /// A worker for this workload that was started early. The first GPU of its API uses it.
  EarlyWorker* early_worker = nullptr;
  /// Where a job that the devices share goes. A workload's `together` needs it.
  std::vector<MultiDeviceResult>* together = nullptr;
};

}  // namespace gpucheck::runner
