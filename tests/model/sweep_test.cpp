#include "gpucheck/model/sweep.hpp"

#include <random>

#include "support/catch.hpp"

using namespace gpucheck;

namespace {

// Times that are linear in the size, each off by a random factor of up to `noise`.
struct Timeline {
  std::vector<SweepPoint> host, device;

  Timeline(double transfer_ns, double noise, unsigned seed) {
    std::mt19937 random(seed);
    const auto noisy = [&](double ns) {
      return 1e-9 * ns * std::pow(noise, std::uniform_real_distribution(-1.0, 1.0)(random));
    };
    for (std::uint64_t size = 1024; size <= 1 << 26; size *= 2) {
      const auto n = static_cast<double>(size);
      const double own = noisy(n);
      host.push_back({size, {}, own, {}, own});
      const double kernel = noisy(10'000 + 0.01 * n);
      const double way = noisy(20'000 + transfer_ns * n / 2);
      device.push_back({size, way, kernel, way, kernel + 2 * way});
    }
  }
};

}  // namespace

TEST_CASE("the break-even lies between the sizes measured", "[model]") {
  const Timeline times(0.49, 1, 0);
  const BreakEven found = break_even(times.device, times.host).value();
  CHECK(found.with_transfers == 100'000);
  CHECK(found.on_device == 10'000);
  CHECK(found.dominated_by == "transfer");
}

TEST_CASE("noise and a stray point move the break-even by less than a factor of two", "[model]") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Timeline times(0.29, 1.15, seed);
    times.device[12].total_seconds *= 2;  // slower than the host, far above the crossing
    const auto size = break_even(times.device, times.host)->with_transfers;
    REQUIRE((size > 71'000 / 1.4 && size < 71'000 * 1.4));
  }
}

TEST_CASE("a device that only ties, or is faster only at middle sizes, has no break-even",
          "[model]") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Timeline level(1, 1.04, seed);
    level.device[9].total_seconds /= 1.3;
    REQUIRE_FALSE(break_even(level.device, level.host)->with_transfers);
  }
}

TEST_CASE("a device that is always ahead breaks even at the smallest size", "[model]") {
  const Timeline times(0, 1, 0);
  const BreakEven found = break_even(std::span(times.device).subspan(10), times.host).value();
  CHECK(found.with_transfers == 1 << 20);
  CHECK(found.dominated_by == "kernel");
  CHECK_FALSE(break_even(times.device, {}));
}
