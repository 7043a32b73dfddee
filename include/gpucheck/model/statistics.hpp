#pragma once

#include <chrono>
#include <cstdint>
#include <span>

namespace gpucheck {

using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

/// How long `work` takes.
template <class Work>
double seconds_for(const Work& work) {
  const auto start = Clock::now();
  work();
  return Seconds(Clock::now() - start).count();
}

/// `samples` must not be empty.
double median(std::span<const double> samples);
double median_absolute_deviation(std::span<const double> samples);

/// Rounds a count of 1 or more to two significant digits, so that it is easy to read and retype.
std::uint64_t to_two_digits(double count);

/// Whether to stop repeating a measurement, given each run's seconds so far. It stops once the
/// spread has settled or `budget` is spent. Only a run of several seconds is not repeated at all.
bool enough_samples(std::span<const double> seconds, Seconds budget);

/// How many runs of this length enough_samples() asks for if they all agree.
unsigned likely_samples(Seconds run, Seconds budget);

}  // namespace gpucheck
