#pragma once

#include <array>
#include <vector>

#include "blocks.hpp"
#include "random.hpp"

namespace gpucheck::workloads::asian {

/// One stream's Box-Muller draws, as docs/method.md defines them.
class Normals {
 public:
  Normals(std::uint64_t seed, const Block& block, unsigned stream);

  struct Draw {
    double radius;
    std::array<double, 2> normal;
  };

  /// A path's dates must come in order, from 0.
  Draw draw(unsigned date);

 private:
  Words<std::uint32_t> generator_;
  std::uint32_t offset_;
  std::uint32_t word_ = 0;
};

/// One path, in units of the spot.
struct PathOutcome {
  double average = 0;
  double slope = 0;            ///< the average's derivative by sigma
  double smallest_radius = 0;  ///< of its Box-Muller draws; single precision is weakest near 0
};

/// A block's paths in plain double precision: the reference that every device is verified against.
std::vector<PathOutcome> reference_paths(const Job& job, const Block& block);

}  // namespace gpucheck::workloads::asian
