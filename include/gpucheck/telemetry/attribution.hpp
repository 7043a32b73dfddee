#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/statistics.hpp"

namespace gpucheck::telemetry {

/// Adds up what one process tree does with the GPUs, in constant memory.
class Attribution {
 public:
  /// `before` was sampled before the tree existed.
  Attribution(const std::vector<GpuReadings>& before, std::function<bool(int pid)> is_in_tree);

  /// `span` is the time since the previous sample.
  void add(const std::vector<GpuReadings>& gpus, Seconds span);

  /// Fills in used_gpu, reason and gpus.
  void conclude(CommandUse& use) const;

 private:
  // The time integral of a figure that may be unknown.
  struct Integral {
    std::optional<double> sum;
    std::optional<double> peak;

    void add(std::optional<double> value, Seconds span);
  };

  struct Account {
    GpuReadings first;
    GpuReadings last;
    bool was_used = false;
    bool was_shared = false;
    Seconds blind{};  // in which its processes could not be read
    Integral load, memory, encoder, decoder, power;
  };

  void add_processes(Account& account, const GpuReadings& gpu, Seconds span);

  std::function<bool(int)> is_in_tree_;
  std::set<int> earlier_pids_;
  std::map<std::string, Account> accounts_;
  std::optional<std::string> doubt_;
  Seconds elapsed_{};
};

}  // namespace gpucheck::telemetry
