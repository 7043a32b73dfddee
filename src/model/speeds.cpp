#include "gpucheck/model/speeds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpucheck/model/text.hpp"

namespace gpucheck {
namespace {

std::string asian_key(const AsianJob& job, bool is_auto_sized) {
  const AsianJob usual;
  std::string key = counted(job.fixings, "fixing");
  if (!is_auto_sized) key += ", " + counted(job.paths, "path");
  if (job.sigmas == evenly_spaced_sigmas(static_cast<unsigned>(job.sigmas.size()))) {
    if (job.sigmas != usual.sigmas)
      key += ", " + counted(job.sigmas.size(), "volatility", "volatilities");
  } else {
    key += fmt::format(", sigma {}", fmt::join(job.sigmas, " "));
  }
  const auto terms = [](const AsianJob& of) {
    return std::tie(of.spot, of.strike, of.rate, of.maturity_years, of.include_spot);
  };
  if (terms(job) != terms(usual)) {
    key += fmt::format(", spot {}{}, strike {}, rate {}, maturity {}", job.spot,
                       job.include_spot ? "" : " (not averaged)", job.strike, job.rate,
                       job.maturity_years);
  }
  return key;
}

}  // namespace

std::string speed_title(const std::string& workload, const std::string& figure) {
  return figure == "throughput" ? workload : workload + ' ' + figure;
}

std::vector<Speed> speeds_of(const Result& result) {
  if (result.status != Outcome::pass) return {};
  std::vector<Speed> speeds;
  // The phases of a job that has a time of its own overlap, and vary with each other.
  if (!result.seconds.total) {
    for (const Figure& figure : result.figures) {
      if (figure.value > 0.0)
        speeds.push_back(
            {figure.name, figure.unit, *figure.value, figure.spread.value_or(0) / *figure.value});
    }
  }
  if (speeds.empty() && result.throughput && result.throughput->value > 0) {
    const Timing& seconds = result.seconds;
    speeds.push_back({"throughput", result.throughput->unit, result.throughput->value,
                      seconds.total > 0.0 ? seconds.spread.value_or(0) / *seconds.total : 0});
  }
  return speeds;
}

std::string job_key(const Result& result, bool with_paths) {
  std::string key;
  if (result.job) key = asian_key(*result.job, !with_paths && result.auto_sized.value_or(true));
  if (result.compiler_options) key += ", built with " + *result.compiler_options;
  if (result.size) key = fmt::format("size {}", *result.size);
  return result.share ? key + ", shared" : key;
}

bool is_slower(double ratio, double tolerance, double noise, double other_noise) {
  // However wild the samples, the check must be able to fail.
  constexpr double kMostAllowance = 0.2;
  return ratio <
         (1 - tolerance) * (1 - std::min(2 * std::hypot(noise, other_noise), kMostAllowance));
}

}  // namespace gpucheck
