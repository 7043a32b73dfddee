#pragma once

#include <vector>

#include "blocks.hpp"

namespace gpucheck::workloads::asian {

/// One path, in units of the spot.
struct PathOutcome {
  double average = 0;
  double slope = 0;            ///< the average's derivative by sigma
  double smallest_radius = 0;  ///< of its Box-Muller draws; single precision is weakest near 0
};

/// A block's paths in plain double precision: what every device is measured against.
std::vector<PathOutcome> reference_paths(const AsianJob& job, const Block& block);

}  // namespace gpucheck::workloads::asian
