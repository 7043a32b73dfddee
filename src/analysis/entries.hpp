#pragma once

#include <string>
#include <vector>

#include "gpucheck/model/report.hpp"
#include "gpucheck/model/speeds.hpp"

namespace gpucheck::analysis {

/// One speed of a run, with all that decides what it may be compared with.
struct Entry {
  std::string device;
  DeviceType type = DeviceType::accelerator;
  std::string model;
  std::string platform;
  std::string workload;
  std::string job;
  std::uint64_t paths = 0;
  Speed speed;
  std::string exact_job;  ///< with its paths, whoever chose them

  [[nodiscard]] bool is_like(const Entry& other) const {
    return job == other.job || exact_job == other.exact_job;
  }
};

/// Of the results that were asked for and passed.
std::vector<Entry> entries_of(const Report& report);

/// For each of `wanted`, the entry of `offered` with the same workload and figure on the same
/// device, or else on another of its model or, with `across_models`, of its type. None is used
/// twice; null where there is none.
std::vector<const Entry*> counterparts(const std::vector<Entry>& wanted,
                                       const std::vector<Entry>& offered, bool across_models);

/// Whether jobs that were sized automatically came out so unlike that their rates could differ.
bool is_far_apart(std::uint64_t paths, std::uint64_t other_paths);

}  // namespace gpucheck::analysis
