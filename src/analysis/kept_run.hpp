#pragma once

// The two ways to compare runs. Each adds to a report that lists the same runs.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "entries.hpp"

namespace gpucheck::analysis {

struct KeptRun {
  ComparedRun facts;
  std::optional<std::string> machine;
  std::string gpu_model;
  bool has_looked_for_gpus = true;
  std::vector<Entry> entries;
};

/// Side by side, also across models.
void pair_up(const KeptRun& one, const KeptRun& other, double tolerance, Report& report);

/// Each speed against those of like jobs on like devices.
void find_outliers(const std::vector<KeptRun>& runs, double tolerance, Report& report);

Finding unlike(const std::string& workload, const std::set<std::string>& jobs);
Finding sized_apart(std::uint64_t least, std::uint64_t most);

}  // namespace gpucheck::analysis
