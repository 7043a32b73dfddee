#pragma once

#include "gpucheck/model/asian_job.hpp"

namespace gpucheck::workloads::asian {

struct Exact {
  double price = 0;
  double vega = 0;
  double exercise_probability = 0;
};

/// Longer paths than this are extrapolated, since the direct cost grows as fixings^1.5.
inline constexpr unsigned kMostDirectFixings = 400;

/// The price and vega by numerical integration, with no random numbers. Good to about 1e-9 of the
/// spot.
Exact exact_value(const AsianJob& job, double sigma,
                  unsigned most_direct_fixings = kMostDirectFixings);

}  // namespace gpucheck::workloads::asian
