#include "blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gpucheck::workloads::asian {

unsigned full_block_paths(unsigned fixings) {
  // About a thousand steps a stream: enough to hide its seeding, few enough to replay quickly.
  return 2 * kStreams * std::clamp(512 / fixings, 1U, 32U);
}

std::uint64_t block_count(const AsianJob& job) {
  const unsigned size = full_block_paths(job.fixings);
  return (job.paths + size - 1) / size * job.sigmas.size();
}

Block block_at(const AsianJob& job, std::uint64_t index) {
  const std::uint64_t size = full_block_paths(job.fixings);
  const std::uint64_t row = index / job.sigmas.size();
  return {static_cast<std::uint32_t>(index % job.sigmas.size()), row,
          static_cast<unsigned>(std::min(size, job.paths - row * size))};
}

double walk_unit(const AsianJob& job) {
  return std::sqrt(2 * std::numbers::ln2 * job.maturity_years / job.fixings);
}

std::vector<Model> models_of(const AsianJob& job) {
  const double interval = job.maturity_years / job.fixings;
  std::vector<Model> models;
  for (const double sigma : job.sigmas) {
    models.push_back(
        {static_cast<float>(sigma * walk_unit(job) * std::numbers::log2e),
         static_cast<float>((job.rate - sigma * sigma / 2) * interval * std::numbers::log2e),
         static_cast<float>(-sigma * interval / walk_unit(job))});
  }
  return models;
}

Payoff payoff_of(const AsianJob& job) {
  const double weight = 1.0 / averaged_points(job);
  return {static_cast<float>(weight),
          static_cast<float>(job.strike / job.spot - (job.include_spot ? weight : 0))};
}

unsigned averaged_points(const AsianJob& job) { return job.fixings + (job.include_spot ? 1 : 0); }

}  // namespace gpucheck::workloads::asian
