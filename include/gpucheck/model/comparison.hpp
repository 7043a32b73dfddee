#pragma once

// The results of `compare`.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/health.hpp"

namespace gpucheck {

struct ComparedRun {
  std::string source;  ///< the file, with the document's number if it holds several
  std::string hostname;
  std::string time;
  std::string summary;
  bool has_failed = false;
  bool lacks_gpu = false;
  /// A speed had a peer to compare with; a GPU's speed, if the run has GPUs.
  bool was_compared = false;
  unsigned gpus = 0;
};

/// One metric of two runs. A ratio above 1 means that the second is faster.
struct Pairing {
  std::string workload, figure, unit;
  std::optional<std::string> first_device, second_device;  ///< "1:0 NVIDIA H200"
  std::optional<double> first, second;
  std::optional<double> ratio;  ///< nothing if the jobs had different parameters
  bool is_notable = false;      ///< beyond the tolerance and the noise
};

/// One metric of one job, on all the devices of one model.
struct Group {
  std::string model, workload, job, figure, unit;
  std::size_t count = 0;
  double median = 0, least = 0, most = 0;
};

/// A device that is slower than its group, by its worst metric of that workload.
struct Outlier {
  std::string hostname;
  DeviceId device;
  std::string workload;
  double ratio = 0;  ///< of its speed to the group's
  std::string model, figure, unit;
  double value = 0;
  std::string source;
};

/// A health signal that is bad, or worse than on other cards of the same model.
struct HealthOutlier {
  std::string hostname, card, model;
  HealthSignal signal;
};

struct Comparison {
  std::vector<ComparedRun> runs;
  std::vector<Pairing> pairs;  ///< of exactly two runs
  std::vector<Group> groups;   ///< empty for two runs of one machine
  std::vector<Outlier> outliers;
  std::vector<HealthOutlier> health_outliers;
};

/// Whether any run failed, lacks a GPU or is a slow outlier.
inline bool has_problems(const Comparison& comparison) {
  return !comparison.outliers.empty() ||
         std::ranges::any_of(comparison.runs, [](const ComparedRun& run) {
           return run.has_failed || run.lacks_gpu;
         });
}

}  // namespace gpucheck
