#pragma once

// A result's speeds in one form, whatever its workload, for those who judge or export them.

#include <string>
#include <vector>

#include "gpucheck/model/result.hpp"

namespace gpucheck {

struct Speed {
  std::string figure;  ///< a figure's name, or "throughput"
  std::string unit;
  double value = 0;
  double noise = 0;  ///< the spread, as a fraction of the value

  /// Above 1 if this is the faster, also where a smaller value is the better one.
  [[nodiscard]] double over(double other) const {
    return unit == kSeconds ? other / value : value / other;
  }
};

/// "asian" or "memory read".
std::string speed_title(const std::string& workload, const std::string& figure);

/// Those by which two results can be compared. Empty unless it passed.
std::vector<Speed> speeds_of(const Result& result);

/// Results of one workload can be compared if this is the same: "11 fixings, 8 volatilities, ...".
/// A count of paths is part of it only if the user chose that, or `with_paths`.
std::string job_key(const Result& result, bool with_paths = false);

/// Whether a ratio of speeds lies further below 1 than the tolerance and the noise explain.
bool is_slower(double ratio, double tolerance, double noise, double other_noise = 0);

}  // namespace gpucheck
