#include "reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "random.hpp"

namespace gpucheck::workloads::asian {
namespace {

// Two independent paths, from the cosines and the sines of the same Box-Muller draws.
std::array<PathOutcome, 2> path_pair(const AsianJob& job, double sigma,
                                     Words<std::uint32_t>& generator) {
  const double interval = job.maturity_years / job.fixings;
  const double points = averaged_points(job);
  const PathOutcome start{job.include_spot ? 1 / points : 0, 0, INFINITY};
  std::array<PathOutcome, 2> paths = {start, start};
  std::array<double, 2> log_return = {0, 0};

  for (unsigned date = 1; date <= job.fixings; ++date) {
    const auto radius_bits = static_cast<std::int32_t>(xoshiro_next(generator));
    const auto angle_bits = static_cast<std::int32_t>(xoshiro_next(generator));
    const double radius = std::sqrt(-2 * std::log(std::abs(radius_bits + 0.5) / 0x1p31));
    const double angle = std::numbers::pi * angle_bits / 0x1p31;
    const std::array<double, 2> normal = {radius * std::cos(angle), radius * std::sin(angle)};

    for (std::size_t i = 0; i < 2; ++i) {
      log_return[i] +=
          (job.rate - sigma * sigma / 2) * interval + sigma * std::sqrt(interval) * normal[i];
      const double share = std::exp(log_return[i]) / points;
      paths[i].average += share;
      paths[i].slope +=
          share * (log_return[i] - (job.rate + sigma * sigma / 2) * date * interval) / sigma;
      paths[i].smallest_radius = std::min(paths[i].smallest_radius, radius);
    }
  }
  return paths;
}

}  // namespace

std::vector<PathOutcome> reference_paths(const AsianJob& job, const Block& block) {
  std::vector<PathOutcome> paths(block.paths);
  for (unsigned stream = 0; stream < kStreams; ++stream) {
    auto generator = stream_generator(job.seed, block.volatility, block.row, stream);
    for (unsigned path = stream; path < block.paths; path += 2 * kStreams) {
      const auto pair = path_pair(job, job.sigmas[block.volatility], generator);
      paths[path] = pair[0];
      if (path + kStreams < block.paths) paths[path + kStreams] = pair[1];
    }
  }
  return paths;
}

}  // namespace gpucheck::workloads::asian
