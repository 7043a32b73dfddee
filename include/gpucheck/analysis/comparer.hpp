#pragma once

#include <string>
#include <vector>

#include "gpucheck/model/report.hpp"

namespace gpucheck::analysis {

struct RunSummary;

/// Collects runs, keeping only what a comparison needs of each.
class Comparer {
 public:
  Comparer();
  Comparer(const Comparer&) = delete;
  Comparer& operator=(const Comparer&) = delete;
  ~Comparer();

  void add(std::string source, const Report& run);

  /// Fills in the comparison, and the report's findings and status.
  void conclude(double tolerance, Comparison& comparison, Report& report);

 private:
  std::vector<RunSummary> runs_;
};

}  // namespace gpucheck::analysis
