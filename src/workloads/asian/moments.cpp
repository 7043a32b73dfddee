#include "moments.hpp"

namespace gpucheck::workloads::asian {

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

std::vector<Moments> totals_of(const AsianJob& job, std::uint64_t first,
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
