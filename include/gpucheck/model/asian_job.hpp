#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gpucheck {

/// The name of the workload. Only its speedup compares computing with computing.
inline constexpr std::string_view kAsian = "asian";

/// sigma = 0.01 + 0.8 k / count for k from 0, as in AMD's MonteCarloAsianMultiGPU sample.
std::vector<double> evenly_spaced_sigmas(unsigned count);

/// An arithmetic-average call under Black-Scholes, priced at several volatilities.
struct AsianJob {
  double spot = 50;
  double strike = 55;
  double rate = 0.06;
  double maturity_years = 1;
  unsigned fixings = 11;
  bool include_spot = true;
  std::vector<double> sigmas = evenly_spaced_sigmas(8);
  std::uint64_t paths = 0;  ///< for each volatility; 0 until the job is sized
  std::uint64_t seed = 1;
};

/// A step is one date of one path at one volatility.
double total_steps(const AsianJob& job);

/// The estimate at one volatility. Each error is one standard error, NaN for a single path.
struct AsianValue {
  double sigma = 0;
  double price = 0;
  double price_error = 0;
  double vega = 0;
  double vega_error = 0;
  double exact_price = 0;
  double exact_vega = 0;
};

}  // namespace gpucheck
