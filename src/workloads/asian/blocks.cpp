#include "blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gpucheck::workloads::asian {

unsigned full_block_paths(unsigned fixings) {
  // About a thousand steps per stream: enough to amortise its seeding, few enough to replay
  // quickly.
  return 2 * kStreams * std::clamp(512 / fixings, 1U, 32U);
}

std::uint64_t block_count(const Job& job) {
  const unsigned size = full_block_paths(job.fixings);
  return (job.paths + size - 1) / size * job.sigmas.size();
}

Block block_at(const Job& job, std::uint64_t index) {
  const std::uint64_t size = full_block_paths(job.fixings);
  const std::uint64_t row = index / job.sigmas.size();
  return {static_cast<std::uint32_t>(index % job.sigmas.size()), row,
          static_cast<unsigned>(std::min(size, job.paths - row * size))};
}

double walk_unit(const Job& job) {
  return std::sqrt(2 * std::numbers::ln2 * job.maturity_years / job.fixings);
}

std::vector<Model> models_of(const Job& job) {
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

Payoff payoff_of(const Job& job) {
  const double weight = 1.0 / averaged_points(job);
  return {static_cast<float>(weight),
          static_cast<float>(job.strike / job.spot - (job.include_spot ? weight : 0))};
}

unsigned averaged_points(const Job& job) { return job.fixings + (job.include_spot ? 1 : 0); }

Moments& Moments::operator+=(const Moments& other) {
  payoff += other.payoff;
  payoff_squared += other.payoff_squared;
  vega += other.vega;
  vega_squared += other.vega_squared;
  return *this;
}

Moments moments_of(const BlockSums& sums, double walk_unit) {
  return {sums.payoff, sums.payoff_squared, sums.vega * walk_unit,
          sums.vega_squared * walk_unit * walk_unit};
}

std::vector<Moments> totals_of(const Job& job, std::uint64_t first,
                               std::span<const BlockSums> sums) {
  const double unit = walk_unit(job);
  std::vector<Moments> totals(job.sigmas.size());
  std::size_t volatility = first % totals.size();
  for (const BlockSums& block : sums) {
    totals[volatility] += moments_of(block, unit);
    if (++volatility == totals.size()) volatility = 0;
  }
  return totals;
}

}  // namespace gpucheck::workloads::asian
