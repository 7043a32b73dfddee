#include "gpucheck/runner/sizing.hpp"

#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("launches grow to fill the device and stay under 100 ms", "[asian]") {
  const double item_seconds = GENERATE(4e-8, 1e-5, 1e-3);
  runner::LaunchSizer sizer(16);
  double last = 0;
  for (int launch = 0; launch < 20; ++launch) {
    const std::size_t items = sizer.next(100'000'000);
    last = static_cast<double>(items) * item_seconds;
    CHECK(items % 16 == 0);
    CHECK(last <= 0.1);
    sizer.observe(items, Seconds(last));
  }
  CHECK(last >= 0.025);
  CHECK(sizer.next(5) == 5);
}

TEST_CASE("launches shrink at once when the device slows down", "[asian]") {
  runner::LaunchSizer sizer(1);
  sizer.observe(1000, Seconds(0.05));
  sizer.observe(1000, Seconds(0.5));
  CHECK(sizer.next(1'000'000) <= 100);
}

TEST_CASE("a loop grows to its target time, and further on a contended card", "[asian]") {
  const auto [wait, least, most] = GENERATE(table<double, double, double>(
      {{1e-5, 0.002, 0.0031}, {0.002, 0.014, 0.021}, {0.01, 0.026, 0.041}, {0.5, 0.5, 0.501}}));
  runner::RoundSizer sizer(Seconds(0.003), 1 << 20);
  double last = 0;
  for (int launch = 0; launch < 30 && !sizer.is_settled(); ++launch) {
    last = wait + 7e-5 * sizer.rounds();
    sizer.observe(Seconds(last));
  }
  CHECK(sizer.is_settled());
  CHECK(last >= least);
  CHECK(last <= most);
}
