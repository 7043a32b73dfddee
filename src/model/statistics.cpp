#include "gpucheck/model/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace gpucheck {

double median(std::span<const double> samples) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

double median_absolute_deviation(std::span<const double> samples) {
  const double centre = median(samples);
  std::vector<double> deviations;
  for (const double sample : samples) deviations.push_back(std::abs(sample - centre));
  return median(deviations);
}

std::uint64_t to_two_digits(double count) {
  const double unit = std::pow(10, std::floor(std::log10(count)) - 1);
  return std::llround(std::round(count / unit) * unit);
}

bool enough_samples(std::span<const double> seconds, Seconds budget) {
  constexpr double kManySeconds = 3;
  constexpr double kSettledSpread = 0.01;
  constexpr std::size_t kMinSamples = 3;
  constexpr std::size_t kMaxSamples = 100;

  const double spent = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  if (spent >= kManySeconds || seconds.size() >= kMaxSamples) return true;
  if (seconds.size() < kMinSamples) return false;
  if (spent >= budget.count()) return true;
  // A few short runs can agree by chance, or before a GPU has raised its clock.
  if (spent < budget.count() / 8) return false;
  return median_absolute_deviation(seconds) <= kSettledSpread * median(seconds);
}

unsigned likely_samples(Seconds run, Seconds budget) {
  std::vector<double> seconds = {run.count()};
  while (!enough_samples(seconds, budget)) seconds.push_back(run.count());
  return static_cast<unsigned>(seconds.size());
}

}  // namespace gpucheck
