// Read backwards, the sum of the fixings is G1 (1 + G2 (1 + ...)) with independent lognormal
// growth factors G. The distribution of the bracket's logarithm is carried from date to date on an
// even grid, and the outermost factor is integrated in closed form, so that the payoff's kink
// never meets the grid.

#include "estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "blocks.hpp"

namespace gpucheck::workloads::asian {
namespace {

double normal_density(double z) {
  return std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}
double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

// One growth factor: its logarithm is normal.
struct Growth {
  double mean;
  double deviation;
};

// One value of log(1 + ...), its probability, and that probability's derivative by the deviation.
struct Atom {
  double position = 0;
  double probability = 0;
  double sensitivity = 0;
};

// From the distribution of log B to that of log(1 + G B). Atoms stay in ascending order.
std::vector<Atom> one_date_earlier(const std::vector<Atom>& atoms, Growth growth) {
  constexpr double kNegligible = 1e-55;
  const double spacing = std::min(growth.deviation / 2, 0.25);
  const double stride = spacing / growth.deviation;
  const auto reach = static_cast<std::size_t>((12 + growth.deviation) / stride) + 1;
  const double origin = atoms.front().position + growth.mean - static_cast<double>(reach) * spacing;
  const auto span =
      static_cast<std::size_t>((atoms.back().position - atoms.front().position) / spacing);
  const double ratio_decay = std::exp(-stride * stride);

  std::vector<Atom> grid(span + 2 * reach + 2);
  for (const Atom& atom : atoms) {
    const double offset = (atom.position - atoms.front().position) / spacing;
    const auto first = static_cast<std::size_t>(offset);
    double z = (static_cast<double>(first) - offset - static_cast<double>(reach)) * stride;
    // On an even grid, successive ratios of the bell curve form a geometric series.
    double weight = normal_density(z) * stride;
    double ratio = std::exp(-stride * (z + stride / 2));
    for (std::size_t node = first; node <= first + 2 * reach + 1; ++node) {
      const double score = (z * z - 1) / growth.deviation - z;
      grid[node].probability += weight * atom.probability;
      grid[node].sensitivity += weight * (atom.sensitivity + atom.probability * score);
      weight *= ratio;
      ratio *= ratio_decay;
      z += stride;
    }
  }
  for (std::size_t node = 0; node < grid.size(); ++node) {
    grid[node].position = std::log1p(std::exp(origin + static_cast<double>(node) * spacing));
  }
  std::erase_if(grid, [](const Atom& atom) {
    return atom.probability * std::exp(atom.position) < kNegligible;
  });
  return grid;
}

// The expected sum of S / S0 over the fixings.
double expected_sum(const Job& job, unsigned fixings) {
  double sum = 0;
  for (unsigned date = 1; date <= fixings; ++date) {
    sum += std::exp(job.rate * job.maturity_years * date / fixings);
  }
  return sum;
}

// An undiscounted call on the sum divided by its expectation.
Exact normalised_call(const Job& job, double sigma, unsigned fixings, double moneyness) {
  const double interval = job.maturity_years / fixings;
  const Growth growth{(job.rate - sigma * sigma / 2) * interval, sigma * std::sqrt(interval)};
  std::vector<Atom> atoms = {{0, 1, 0}};
  for (unsigned date = 1; date < fixings; ++date) atoms = one_date_earlier(atoms, growth);

  // Whichever of call and put is out of the money has the same vega and no cancellation.
  const double side = moneyness >= 1 ? 1 : -1;
  const double scale = std::exp(job.rate * interval) / expected_sum(job, fixings);
  Exact call{.price = std::max(1 - moneyness, 0.0)};
  for (const Atom& atom : atoms) {
    const double forward = std::exp(atom.position) * scale;
    const double d1 = std::log(forward / moneyness) / growth.deviation + growth.deviation / 2;
    const double d2 = d1 - growth.deviation;
    const double value =
        side * (forward * normal_cdf(side * d1) - moneyness * normal_cdf(side * d2));
    call.price += atom.probability * value;
    call.vega += (atom.sensitivity * value + atom.probability * forward * normal_density(d1)) *
                 std::sqrt(interval);
    call.exercise_probability += atom.probability * normal_cdf(d2);
  }
  return call;
}

// At fixed moneyness the value is smooth in 1 / fixings, so a polynomial carries it to long paths.
Exact extrapolated_call(const Job& job, double sigma, double moneyness) {
  constexpr std::array<unsigned, 5> kKnots = {80, 112, 160, 224, 320};
  Exact call;
  for (const unsigned knot : kKnots) {
    double weight = 1;
    for (const unsigned other : kKnots) {
      if (other != knot) weight *= (1.0 / job.fixings - 1.0 / other) / (1.0 / knot - 1.0 / other);
    }
    const Exact sample = normalised_call(job, sigma, knot, moneyness);
    call.price += weight * sample.price;
    call.vega += weight * sample.vega;
    call.exercise_probability += weight * sample.exercise_probability;
  }
  return {std::max(call.price, 0.0), std::max(call.vega, 0.0),
          std::clamp(call.exercise_probability, 0.0, 1.0)};
}

}  // namespace

Exact exact_value(const Job& job, double sigma, unsigned max_direct_fixings) {
  const double points = averaged_points(job);
  const double mean = expected_sum(job, job.fixings);
  const double moneyness = (job.strike / job.spot * points - (job.include_spot ? 1 : 0)) / mean;
  const double scale = std::exp(-job.rate * job.maturity_years) * job.spot * mean / points;
  if (moneyness <= 0) return {scale * (1 - moneyness), 0, 1};  // the spot alone covers the strike

  const Exact call = job.fixings <= max_direct_fixings
                         ? normalised_call(job, sigma, job.fixings, moneyness)
                         : extrapolated_call(job, sigma, moneyness);
  return {scale * call.price, scale * call.vega, call.exercise_probability};
}

}  // namespace gpucheck::workloads::asian
