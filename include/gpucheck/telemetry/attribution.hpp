#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/statistics.hpp"

namespace gpucheck::telemetry {

/// Opening a device, or drawing a window, is a few percent of load too.
inline constexpr double kMinWorkPercent = 10;

/// Adds up what one process tree does with the GPUs, in constant memory.
class Attribution {
 public:
  /// `before` was sampled before the tree existed.
  Attribution(const std::vector<GpuReadings>& before,
              std::function<bool(const ProcessUse&)> is_in_tree);

  /// `span` is the time since the previous sample.
  void add(const std::vector<GpuReadings>& gpus, Seconds span);

  /// Whether a process of the tree has held a compute context.
  [[nodiscard]] bool has_held_context() const;

  /// Fills in used_gpu, reason and gpus, and heeds kernel_launches. A peak below
  /// `min_percent` leaves the answer unknown.
  void conclude(CommandUse& use, double min_percent = 0) const;

 private:
  // The time integral of a figure that may be unknown.
  struct Integral {
    std::optional<double> sum;
    std::optional<double> peak;

    void add(std::optional<double> value, Seconds span);
  };

  // From the first sample with at least some load to the last.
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
    bool has_computed = false;    // or drawn
    bool has_other_work = false;  // video, or any of a process without a compute context
    bool was_shared = false;
    Seconds blind{};  // in which its processes could not be read
    Integral load, memory, encoder, decoder, power;
    Integral memory_load, load_beside_it;  // of the same samples
    // Opening a context is a little load too, so the second counts only where there was no more.
    std::array<Window, 2> windows = {{{kMinWorkPercent}, {0.5}}};
    std::optional<std::string> engine;  // that bore the highest load
    std::optional<double> engine_percent;
  };

  void add_processes(Account& account, const GpuReadings& gpu, Seconds span);

  std::function<bool(const ProcessUse&)> is_in_tree_;
  std::set<int> earlier_pids_;
  std::map<std::string, Account> accounts_;
  std::optional<std::string> doubt_;
  Seconds elapsed_{};
};

}  // namespace gpucheck::telemetry
