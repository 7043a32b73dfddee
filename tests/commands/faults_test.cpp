// The checks can fail. Every fault comes from outside the product.

#include "support/catch.hpp"
#include "support/machine.hpp"
#include "workloads/asian/verifier.hpp"

using namespace gpucheck;
using test::entry_with;

TEST_CASE("a wrong result exits 1, and the right check names it", "[faults]") {
  const auto [fault, flags, check, detail] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"scale-payoff", "", "replay", "the payoff sum"},
          {"scale-payoff", "--no-comparison", "replay", "the payoff sum"},
          {"scale-vega", "", "replay", "the vega sum"},
          {"nan", "--no-comparison", "replay", "block 12 of sigma 0.51 the payoff sum is nan"},
          {"corrupt", "", "cross", "block 12 of sigma 0.51"},
          {"flaky", "", "repeat", "differs from the first in block 12"},
          {"idle", "", "repeat", "run 1 never wrote block 0"},
          {"idle-later", "-i 5", "repeat", "never wrote block 0"},
      }));
  CAPTURE(fault, flags);
  const auto finished =
      test::Machine().with_pocl().with_faults(fault).run("bench --paths 1M -i 2 --json " + flags);
  const Json report = finished.json();
  CHECK(finished.code == 1);
  CHECK(report["status"] == "wrong_result");
  const Json result = entry_with(report["results"], "device", "0:0");
  CHECK(result["status"] == "wrong_result");
  CHECK(result["throughput"].is_null());
  CHECK(result["speedup"].is_null());
  CHECK_THAT(result["reason"].get<std::string>(), has_text(check + " check") && has_text(detail));
  if (flags != "--no-comparison")
    CHECK(entry_with(report["results"], "device", "host")["status"] == "pass");
}

TEST_CASE("the block that the layer corrupts is one that the replay does not see", "[faults]") {
  const auto replayed = workloads::asian::replayed_blocks({.paths = 1'000'000});
  CHECK(std::count(replayed.begin(), replayed.end(), 101) == 0);
}

TEST_CASE("a wrong GPU spoils the verdict", "[faults]") {
  const auto finished =
      test::Machine().with_pocl().with_faults("as-gpu,scale-payoff").run("--paths 10k");
  CHECK(finished.code == 1);
  CHECK(finished.out.starts_with("Wrong results: 0:0"));
}

TEST_CASE("a device without a clock passes, with its kernel time unknown", "[faults]") {
  const Json report = test::Machine()
                          .with_pocl()
                          .with_faults("no-clock")
                          .run("bench -i 2 --paths 10k --json")
                          .json();
  CHECK(report["status"] == "pass");
  CHECK(entry_with(report["results"], "device", "0:0")["seconds"]["kernel"].is_null());
}

TEST_CASE("a driver that fails does not take the other devices with it", "[faults]") {
  const auto [stage, kind, words] = GENERATE(table<std::string, std::string, std::string>({
      {"context", "error", "clCreateContext returned CL_INVALID_DEVICE (-33)"},
      {"build", "crash", "SIGSEGV (Segmentation fault) while building"},
      {"launch", "exit", "exited with code 0 while running"},
  }));
  test::Machine machine;
  machine.with_pocl().with(test::FakeDriver().gpu("Bad").fault(stage, kind));
  const auto finished = machine.run("bench -i 2 --paths 10k --json");
  const Json report = finished.json();
  CHECK(finished.code == 4);
  CHECK_THAT(entry_with(report["results"], "status", "driver_failure")["reason"].get<std::string>(),
             has_text(words));
  CHECK(std::count_if(report["results"].begin(), report["results"].end(),
                      [](const Json& result) { return result["status"] == "pass"; }) == 2);
  CHECK(machine.run("bench -i 2 --paths 10k --device cpu").code == 0);
}
