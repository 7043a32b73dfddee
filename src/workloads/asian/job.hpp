#pragma once

#include <cstdint>

#include <vector>

namespace gpucheck::workloads::asian {

inline constexpr unsigned kMaxSigmas = 1'000;
inline constexpr std::uint64_t kMaxPaths = 100'000'000'000'000;

/// sigma = 0.01 + 0.8 k / count for k from 0, as in AMD's MonteCarloAsianMultiGPU sample.
std::vector<double> evenly_spaced_sigmas(unsigned count);

/// An arithmetic-average call under Black-Scholes, priced at several volatilities.
struct Job {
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
double total_steps(const Job& job);

/// The estimate at one volatility. Each error is one standard error, NaN for a single path.
struct Value {
  double sigma = 0;
  double price = 0;
  double price_error = 0;
  double vega = 0;
  double vega_error = 0;
  double exact_price = 0;
  double exact_vega = 0;
};

}  // namespace gpucheck::workloads::asian
