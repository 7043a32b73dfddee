#include "gpucheck/model/asian_job.hpp"

namespace gpucheck {

std::vector<double> evenly_spaced_sigmas(unsigned count) {
  std::vector<double> sigmas(count);
  // A single division gives the double nearest to each value, so that 0.11 prints as 0.11.
  for (unsigned k = 0; k < count; ++k) sigmas[k] = (count + 80.0 * k) / (100.0 * count);
  return sigmas;
}

double total_steps(const AsianJob& job) {
  return static_cast<double>(job.paths) * static_cast<double>(job.sigmas.size()) * job.fixings;
}

}  // namespace gpucheck
