// Healthy devices never fail. The cases tagged [gpu] need one, and run only when asked for.

#include "support/cases.hpp"

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;

namespace {

using Runner = std::function<test::Finished(const std::string&)>;

// What a healthy device must never be told.
void check_no_alarm(const Json& report) {
  for (const char* code :
       {"clock_unreliable", "slow_twin", "gpu_lost", "link_degraded", "below_limit"})
    CHECK_THAT(report["findings"].dump(), !has_text(code));
}

// The results of a run that must pass on two devices or more, with a decided exact check.
Json passing_results(const Runner& run, const std::string& line) {
  const auto finished = run("bench --json " + line);
  const Json report = finished.json();
  INFO(line << '\n' << report["findings"].dump(1));
  CHECK(finished.code == 0);
  CHECK(report["results"].size() >= 2);
  check_no_alarm(report);
  for (const Json& result : report["results"]) {
    CHECK(test::entry_with(result["checks"], "name", "exact")["status"] == "pass");
  }
  return report["results"];
}

void check_known_cases(const Runner& run) {
  for (const auto& [source, job, price, vega] : test::known_cases()) {
    CAPTURE(source);
    // Heavy tails and rare payoffs take more paths to decide.
    const bool is_hard =
        job.sigmas[0] > 1 || job.maturity_years > 10 || job.strike > 1.5 * job.spot;
    const std::string line = fmt::format(
        "-i 1 -P {} -s {} -r {} -m {} --sigma {} --fixings {} --{}include-spot --paths {}",
        job.spot, job.strike, job.rate, job.maturity_years, job.sigmas[0], job.fixings,
        job.include_spot ? "" : "no-", is_hard ? "20M" : "400k");
    for (const Json& result : passing_results(run, line)) {
      const Json& value = result["values"][0];
      CHECK(std::abs(value["price"].get<double>() - price) <=
            5 * value["price_error"].get<double>() + 1e-20);
      CHECK(std::abs(value["vega"].get<double>() - vega) <=
            5 * value["vega_error"].get<double>() + 1e-20);
    }
  }
}

void check_seeds(const Runner& run, const std::string& size) {
  double squares = 0;
  int count = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const Json values =
        passing_results(run, fmt::format("-i 1 {} --seed {}", size, seed))[0]["values"];
    for (const Json& value : values) {
      if (value["price_error"] == 0) continue;
      const double miss = value["price"].get<double>() - value["exact_price"].get<double>();
      squares += std::pow(miss / value["price_error"].get<double>(), 2);
      ++count;
    }
  }
  // Honest standard errors make this 1, within five of its own deviations.
  CHECK(std::abs(squares / count - 1) < 5 * std::sqrt(2.0 / count));
}

// The seeds take turns, as each of these takes far longer to start.
void check_other_workloads(const Runner& run, const std::string& flags) {
  const std::array lines = {"bench compute", "bench memory", "bench transfer", "bench latency",
                            "bench matrix --size 1001"};
  for (std::size_t seed = 0; seed < 25; ++seed) {
    const auto finished =
        run(fmt::format("{} --json --seed {} {}", lines.at(seed % lines.size()), seed, flags));
    CHECK(finished.code == 0);
    check_no_alarm(finished.json());
  }
}

test::Finished run_with_pocl(const std::string& line) {
  return test::Machine().with_pocl().run(line);
}

// Read before any test runs: once one has used OpenCL in this process, the Khronos loader has cut
// the list short at its first colon.
const auto kDrivers = os::environment_variable("OCL_ICD_FILENAMES");

test::Finished run_with_gpu(const std::string& line) {
  test::Launch launch = test::on_this_machine(line + " --device gpu");
  launch.environment["OCL_ICD_FILENAMES"] = kDrivers;
  return test::run(launch);
}

}  // namespace

TEST_CASE("every known case passes on PoCL and the host", "[cases]") {
  check_known_cases(run_with_pocl);
}

TEST_CASE("200 seeds give no false alarm on PoCL and the host", "[seeds]") {
  check_seeds(run_with_pocl, "--paths 100k");
}

TEST_CASE("the other workloads give no false alarm on PoCL", "[cases]") {
  check_other_workloads(run_with_pocl, "-i 1 --device cpu");
}

TEST_CASE("the other workloads give no false alarm on the GPU", "[.][gpu]") {
  check_other_workloads(run_with_gpu, "--no-comparison --api all");
}

TEST_CASE("every known case passes on the GPU", "[.][gpu]") {
  check_known_cases([](const std::string& line) { return run_with_gpu(line + " --api all"); });
}

TEST_CASE("200 seeds give no false alarm on the GPU", "[.][gpu]") {
  check_seeds(run_with_gpu, "--paths 10M --api all");
}

TEST_CASE("rounding at the strike raises no false alarm where the average hardly varies",
          "[cases]") {
  const std::string job =
      GENERATE("-m 1e-6 -r 0 -s 50 --paths 1M",
               "-m 0.01 -r 0 -s 50.0003 --paths 100M --fixings 1 --no-include-spot",
               "-r 4 -s 2730.2 --paths 100M --fixings 1 --no-include-spot");
  CHECK(test::Machine().run("bench --device host -i 1 --sigma 0.0001 " + job).code == 0);
}
