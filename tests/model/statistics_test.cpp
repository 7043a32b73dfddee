#include "gpucheck/model/statistics.hpp"

#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("the median and its spread ignore an outlier", "[model]") {
  const std::vector<double> samples = {3, 100, 1, 2, 4};
  CHECK(median(samples) == 3);
  CHECK(median_absolute_deviation(samples) == 1);
  CHECK(median(std::vector<double>{1, 2, 4, 9}) == 3);
}

TEST_CASE("repeats stop once the spread has settled or the budget is spent", "[model]") {
  const auto enough = [](const std::vector<double>& seconds) {
    return enough_samples(seconds, Seconds(1.5));
  };
  CHECK_FALSE(enough({0.3, 0.3}));
  CHECK(enough({0.3, 0.301, 0.3}));
  CHECK_FALSE(enough({0.3, 0.33, 0.27}));
  CHECK(enough({0.3, 0.33, 0.27, 0.36, 0.25}));
  CHECK_FALSE(enough({0.001, 0.001, 0.001}));
  CHECK(enough({10}));
  CHECK(likely_samples(Seconds(0.3), Seconds(1.5)) == 3);
}
