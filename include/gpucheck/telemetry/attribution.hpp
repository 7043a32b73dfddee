#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/statistics.hpp"

namespace gpucheck::telemetry {

/// Creating a context or drawing a window also causes a few percent of utilization.
inline constexpr double kMinWorkPercent = 10;

/// Accumulates the GPU use of one process tree, in constant memory.
class Attribution {
 public:
  /// `before` was sampled before the tree existed.
  Attribution(const std::vector<GpuReadings>& before,
              std::function<bool(const ProcessUse&)> is_in_tree);

  /// `span` is the time since the previous sample.
  void add(const std::vector<GpuReadings>& gpus, Seconds span);

  /// Whether a process of the tree has held a compute context.
  [[nodiscard]] bool has_held_context() const;

  /// Fills in used_gpu, reason and gpus, taking kernel_launches into account. If the peak
  /// utilization is below `min_percent`, used_gpu may stay unknown.
  void conclude(CommandUse& use, double min_percent = 0) const;

 private:
  // The time integral of a figure that may be unknown.
  struct Integral {
    std::optional<double> sum;
    std::optional<double> peak;

    void add(std::optional<double> value, Seconds span);
  };

  // The span from the first to the last sample with at least `min_percent` utilization.
  struct Window {
    double min_percent;
    Seconds length{}, pause{};
    double load_sum = 0, pause_sum = 0;
    void add(double percent, Seconds span);
  };

  struct Account {
    GpuReadings first;
    GpuReadings last;
    bool has_context = false;
    bool has_computed = false;    // compute or graphics work
    bool has_other_work = false;  // video, or any work by a process without a compute context
    bool was_shared = false;
    Seconds blind{};  // time in which its process list could not be read
    Integral load, memory, encoder, decoder, power;
    Integral memory_load, paired_load;  // both integrated over the same samples
    // Creating a context also causes a little load, so the second window is used only if the first
    // is empty.
    std::array<Window, 2> windows = {{{kMinWorkPercent}, {0.5}}};
    std::optional<std::string> engine;  // the engine with the highest utilization
    std::optional<double> engine_percent;
  };

  void add_processes(Account& account, const GpuReadings& gpu, Seconds span);

  std::function<bool(const ProcessUse&)> is_in_tree_;
  std::set<int> earlier_pids_;
  std::map<std::string, Account> accounts_;
  std::optional<std::string> unknown_reason_;
  Seconds elapsed_{};
};

}  // namespace gpucheck::telemetry
