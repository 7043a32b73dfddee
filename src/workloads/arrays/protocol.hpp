#pragma once

// The protocol of an `arrays` worker:
//   its device's id   ->  seconds to build
//   Request           ->  a Reply after each visit to a size

#include "gpucheck/runner/sweep.hpp"
#include "gpucheck/worker/channel.hpp"

namespace gpucheck::workloads::arrays {

struct Request {
  std::vector<std::uint64_t> sizes;  ///< ascending
  std::uint64_t seed = 0;
  std::optional<unsigned> iterations;
  double visit_seconds = 0;  ///< time per size and pass, unless `iterations` is given
};

struct Reply {
  std::vector<SweepPoint> points;  ///< so far, of the sizes that fit in memory
  std::optional<std::string> fault;
  bool is_last = true;
};

/// The worker's side.
void serve(worker::Channel& channel);

GPUCHECK_JSON_STRUCT(Request, sizes, seed, iterations, visit_seconds)
GPUCHECK_JSON_STRUCT(Reply, points, fault, is_last)

}  // namespace gpucheck::workloads::arrays
