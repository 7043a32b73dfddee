#pragma once

#include <optional>

#include "gpucheck/model/report.hpp"
#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::analysis {

inline constexpr double kDefaultTolerance = 0.1;

struct Gates {
  std::optional<unsigned> gpus;
  std::optional<double> min_speedup;
  std::optional<double> min_fraction_of_peak;  ///< of the peak, as a fraction
  std::optional<Report> baseline;
  double tolerance = kDefaultTolerance;
};

/// Whether a run has any speed that another could be held to.
bool can_be_baseline(const Report& report);

/// Adds an error, and the status below_expectation, for each gate that the run misses.
void apply_gates(const Gates& gates, Report& report);

/// The workloads that Gates::min_fraction_of_peak judges by.
workloads::Workloads workloads_for_peak_gate();

/// --strict: makes an error of each warning, unless the run has failed anyway.
void promote_warnings(Report& report);

/// Warns of each GPU that is far slower than another of its model in the same run.
void note_slow_identical_gpus(Report& report);

}  // namespace gpucheck::analysis
