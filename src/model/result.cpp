#include "gpucheck/model/result.hpp"

#include <array>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck {

std::string_view name_of(Outcome outcome) {
  return std::array{"pass", "wrong_result", "driver_failure", "skipped"}.at(
      static_cast<std::size_t>(outcome));
}

void set_samples(Timing& seconds, std::vector<double> samples) {
  seconds.total = median(samples);
  seconds.spread =
      samples.size() > 1 ? std::optional(median_absolute_deviation(samples)) : std::nullopt;
  seconds.samples = std::move(samples);
}

}  // namespace gpucheck
