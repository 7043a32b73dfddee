#include "gpucheck/backend/device_clock.hpp"

#include "support/catch.hpp"

using namespace gpucheck;

namespace {

// A device on which a unit of work takes 10 µs, and a launch 100 µs more. With a `wait`, other
// programs have their turns before each launch.
struct SimulatedDevice {
  explicit SimulatedDevice(double its_clock_rate, double its_wait = 0)
      : clock_rate(its_clock_rate), wait(its_wait) {
    clock.on_fault = [this](const std::string& evidence) { faults.push_back(evidence); };
    clock.verify(1 << 20, [&](std::size_t units) { launch(units); });
  }

  double launch(std::size_t units, double lateness = 0) {
    const Seconds work(1e-5 * static_cast<double>(units));
    return clock
        .observe(backend::EventTimes{Seconds(wait) * clock_rate, work * clock_rate},
                 work + Seconds(1e-4 + wait + lateness))
        .count();
  }

  double clock_rate, wait;
  backend::DeviceClock clock;
  std::vector<std::string> faults;
};

}  // namespace

TEST_CASE("a correct clock is trusted, even for a launch that is mostly overhead", "[opencl]") {
  SimulatedDevice device(1);
  CHECK(device.launch(1) == Approx(1e-5));
  CHECK(device.launch(5000) == Approx(0.05));
  CHECK(device.faults.empty());
}

TEST_CASE("a wrong clock is reported once, and the host's is used", "[opencl]") {
  SimulatedDevice device(GENERATE(0.0, 1.0 / 40, 0.5, 0.75, 1.2, 2.0, 40.0));
  CAPTURE(device.clock_rate);
  CHECK(device.launch(1) == Approx(1.1e-4));
  CHECK(device.launch(5000) == Approx(0.0501));
  CHECK(device.faults.size() == 1);
}

TEST_CASE("waiting for a contended card neither counts as a clock fault nor hides one",
          "[opencl]") {
  const double wait = GENERATE(0.012, 0.018, 0.03);
  CAPTURE(wait);
  SimulatedDevice sound(1, wait);
  CHECK(sound.faults.empty());
  CHECK(sound.launch(3000) == Approx(0.0301 + wait));
  for (const double rate : {0.0, 1.0 / 40, 40.0})
    CHECK(SimulatedDevice(rate, wait).faults.size() == 1);
}

TEST_CASE("a clock that goes wrong later is no longer trusted", "[opencl]") {
  SimulatedDevice device(1);
  device.clock_rate = GENERATE(1.0 / 40, 40.0);
  for (int launch = 0; launch < 10; ++launch) CHECK(device.launch(5000) == Approx(0.0501));
  CHECK(device.faults.size() == 1);
}

TEST_CASE("an occasional late wake-up on the host is not a clock fault", "[opencl]") {
  SimulatedDevice device(1);
  for (int launch = 0; launch < 100; ++launch) device.launch(100, launch % 4 == 0 ? 0 : 0.1);
  CHECK(device.clock.is_trusted());
  CHECK(device.faults.empty());
}
