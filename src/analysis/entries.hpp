#pragma once

// What comparisons keep of a run, and the two ways to compare.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpucheck/model/report.hpp"

namespace gpucheck::analysis {

/// One metric of a run, with all that decides what it may be compared with.
struct Entry {
  DeviceId device;
  DeviceType type = DeviceType::accelerator;
  std::string model;
  std::string platform;
  std::string workload;
  std::string job;
  std::uint64_t size = 0;  ///< of a job that gpucheck may size itself
  Metric metric;           ///< it has a value
  std::string exact_job;   ///< with its size, whoever chose that
  std::string card;        ///< what tells it from the others of its machine
  bool has_uuid = false;

  [[nodiscard]] bool is_like(const Entry& other) const {
    return job == other.job || exact_job == other.exact_job;
  }
};

/// Of the results that were asked for and passed.
std::vector<Entry> entries_of(const Report& report);

/// For each of `wanted`, the entry of `offered` with the same workload and metric on the same
/// device, or else on another of its model or, with `across_models`, of its type. None is used
/// twice; null where there is none.
std::vector<const Entry*> counterparts(const std::vector<Entry>& wanted,
                                       const std::vector<Entry>& offered, bool across_models);

/// Whether jobs that were sized automatically came out so unlike that their rates could differ.
bool is_far_apart(std::uint64_t size, std::uint64_t other_size);

/// Whether a ratio of speeds lies further below 1 than the tolerance and the noise explain.
bool is_slower(double ratio, double tolerance, double noise, double other_noise = 0);

struct RunSummary {
  ComparedRun facts;
  std::optional<std::string> machine;
  std::string gpu_model;
  bool has_looked_for_gpus = true;
  bool is_of_command = false;  ///< a user's, under `watch` or `doctor`
  std::vector<Entry> entries;
  std::vector<Finding> slowdowns;  ///< its warnings of what makes a card slow
  std::vector<CardHealth> health;  ///< only the signals that find_health_outliers() looks at
};

/// Side by side, also across models.
void pair_up(const RunSummary& one, const RunSummary& other, double tolerance,
             Comparison& comparison, Report& report);

/// Each speed against those of like jobs on like devices.
void find_outliers(const std::vector<RunSummary>& runs, double tolerance, Comparison& comparison,
                   Report& report);

/// What RunSummary::slowdowns keeps.
std::vector<Finding> slowdowns_in(const Report& run);

/// What RunSummary::health keeps.
std::vector<CardHealth> notable_health(const Report& run);

/// The bad signals of each node's latest run, and cards with fewer NVLinks than their like.
void find_health_outliers(const std::vector<RunSummary>& runs, Comparison& comparison,
                          Report& report);

Finding unlike(const std::string& workload, const std::set<std::string>& jobs);
Finding sized_apart(const std::string& name, std::uint64_t least, std::uint64_t most);

}  // namespace gpucheck::analysis
