// The job, and the flags that describe it.

#include <algorithm>
#include <cmath>

#include "asian.hpp"

namespace gpucheck::workloads::asian {
namespace {

// Within these and the flags' own ranges, no sum leaves single precision (docs/method.md).
constexpr double kMaxGrowth = 5;     // |rate| * maturity
constexpr double kMaxDeviation = 5;  // sigma * sqrt(maturity)

Flag real_flag(const char* names, const char* help, double& value, double min, double max) {
  return {names, "X", fmt::format("{} (default: {})", help, value),
          [&value, min, max](Argument argument) { value = parse_real(argument, min, max); }};
}

}  // namespace

std::vector<double> evenly_spaced_sigmas(unsigned count) {
  std::vector<double> sigmas(count);
  // A single division gives the double nearest to each value, so that 0.11 prints as 0.11.
  for (unsigned k = 0; k < count; ++k) sigmas[k] = (count + 80.0 * k) / (100.0 * count);
  return sigmas;
}

double total_steps(const Job& job) {
  return static_cast<double>(job.paths) * static_cast<double>(job.sigmas.size()) * job.fixings;
}

Job job_of(const Settings& settings) {
  Job job = settings.get<Job>();
  job.seed = settings.seed;
  return job;
}

std::vector<Flag> flags(Settings& settings, bool for_sweep) {
  Job& job = settings.edit<Job>();
  const auto has_list = std::make_shared<bool>(false);  // flags are processed in the order below
  const auto add_sigma = [&job, has_list](Argument argument) {
    if (!std::exchange(*has_list, true)) job.sigmas.clear();
    if (job.sigmas.size() == kMaxSigmas)
      throw_usage_error(argument, fmt::format("give at most {} volatilities", kMaxSigmas));
    job.sigmas.push_back(parse_real(argument, 1e-4, 5));
  };
  const auto space_sigmas = [&job, has_list](Argument argument) {
    if (*has_list) throw_usage_error(argument, "give either this or --sigma, not both");
    job.sigmas = evenly_spaced_sigmas(static_cast<unsigned>(parse_count(argument, 1, kMaxSigmas)));
  };
  std::vector<Flag> all = {
      {"--paths", "COUNT",
       "Paths per volatility: 1e6, 1M, 1Mi\n(default: sized to the slowest device)",
       [&](Argument argument) { job.paths = parse_count(argument, 1, kMaxPaths); }},
      {"--sigma", "X", "A volatility; may be repeated", add_sigma},
      {"-c,--steps", "N", "Or N volatilities, 0.01 + 0.8 k/N (default: 8)", space_sigmas},
      count_flag("--fixings", "Dates in the average (default: 11)", job.fixings, 1, 10'000),
      {"--include-spot,!--no-include-spot",
       "",
       "Average the starting price too (default: yes)",
       {},
       &job.include_spot},
      real_flag("-P,--initPrice", "Spot price", job.spot, 1e-9, 1e12),
      real_flag("-s,--strikePrice", "Strike", job.strike, 1e-9, 1e12),
      real_flag("-r,--interest", "Interest rate", job.rate, -5, 5),
      real_flag("-m,--maturity", "Years to maturity", job.maturity_years, 1e-6, 100)};
  if (for_sweep) all.erase(all.begin());  // a sweep's sizes are its paths
  return all;
}

void validate(const Settings& settings) {
  const Job job = job_of(settings);
  if (std::abs(job.rate) * job.maturity_years > kMaxGrowth) {
    throw UsageError(fmt::format(
        "--interest {} with --maturity {} could overflow single precision: their product must be "
        "from -{} to {}",
        job.rate, job.maturity_years, kMaxGrowth, kMaxGrowth));
  }
  const double sigma = *std::ranges::max_element(job.sigmas);
  if (sigma * std::sqrt(job.maturity_years) > kMaxDeviation) {
    throw UsageError(fmt::format(
        "--maturity {1} with a sigma of {0} could overflow single precision: sigma times "
        "the square root of the maturity must be at most {2}",
        sigma, job.maturity_years, kMaxDeviation));
  }
}

}  // namespace gpucheck::workloads::asian
