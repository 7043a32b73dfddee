#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

TEST_CASE("bench all runs every workload that --list describes", "[microbenchmarks]") {
  test::Machine machine;
  machine.with_pocl();
  const Json listed = machine.run("bench --list --json").json()["workloads"];
  CHECK(listed.size() == 7);
  CHECK_THAT(machine.run("bench --list").out, has_text("latency") && has_text("FP64"));

  const auto finished = machine.run("bench all --json");
  const Json results = finished.json()["results"];
  CHECK(finished.code == 0);
  for (const Json& workload : listed) {
    CHECK(entry_with(results, "workload", workload["name"])["status"] ==
          (workload["name"] == "tensor" ? "skipped" : "pass"));
  }
  const auto figures = [&](const char* workload) {
    std::string names;
    for (const Json& figure : Json(entry_with(results, "workload", workload)["figures"])) {
      names += figure["name"].get<std::string>() + ' ';
      CHECK(figure["limit"].is_null());  // nobody knows a CPU device's
      CHECK((figure["value"] > 0) != figure["reason"].is_string());
    }
    return names;
  };
  CHECK(figures("compute") == "fp32 fp64 fp16 int32 ");
  CHECK(figures("memory") == "read write copy triad ");
  CHECK(figures("transfer") ==
        "pinned_upload pinned_download both_ways pageable_upload pageable_download ");
  CHECK(figures("latency") == "launch round_trip ");
}

TEST_CASE("the forms for GPUs pass too, and a missing type is skipped with its reason",
          "[microbenchmarks]") {
  const auto finished = test::Machine()
                            .with_pocl()
                            .with_faults("as-gpu,small-memory,on-pci,no-clock")
                            .run("bench compute memory transfer latency -i 1");
  CHECK(finished.code == 0);
  CHECK_THAT(finished.out,
             has_text("FP64 on 0:0: the device does not support fp64") &&
                 has_text("Launch on 0:0: the driver reports no usable launch timestamps"));
}

TEST_CASE("a flipped bit or an idle launch fails each microbenchmark, with its location",
          "[microbenchmarks]") {
  const auto [workload, fault, words] = GENERATE(table<std::string, std::string, std::string>({
      {"compute", "flip-bit-once", "work-item 0 returned"},
      {"compute", "idle", "in fp32, work-item 0 returned 0xffffffffffffffff"},
      {"memory", "flip-bit-once", "a sum over bytes 0x0 to 0xffff"},
      {"memory", "idle-later", "a sum over bytes"},
      {"transfer", "flip-bit-once", "the word at byte 0x0"},
      {"transfer", "short-reads", "is 0x0, expected"},
      {"latency", "flip-bit-once", "launches, expected 10"},
      {"latency", "idle", "counted 0 launches"},
  }));
  CAPTURE(workload, fault);
  const auto finished = test::Machine()
                            .with_pocl()
                            .with_faults("small-memory," + fault)
                            .run("bench -i 12 --json " + workload);
  const Json result = finished.json()["results"].at(0);
  CHECK(finished.code == 1);
  CHECK_THAT(result["reason"].get<std::string>(), has_text(words));
  CHECK(result["figures"].empty());
}

TEST_CASE("a card far below its limit gets a warning with the cause", "[microbenchmarks]") {
  // No CPU reads a tenth of what this bus could carry.
  test::Machine machine;
  machine.with_pocl()
      .with_faults("as-gpu,on-pci,discrete,small-memory")
      .with_nvml("load 100 bus 100000 throttle 64");
  const auto finished = machine.run("bench memory -i 1 --json");
  const Json report = finished.json();
  CHECK(finished.code == 0);
  CHECK(report["results"][0]["figures"][0]["limit"] == 1e5 / 8 * 2e9 * 2);
  CHECK_THAT(entry_with(report["findings"], "code", "below_limit")["cause"].get<std::string>(),
             has_text("it is throttled"));
  CHECK_THAT(entry_with(report["findings"], "code", "gpu_throttled").dump(), has_text("thermal"));

  // The tenth read comes while the sensors are read.
  CHECK(machine.with_faults("as-gpu,on-pci,discrete,small-memory,flip-bit-once")
            .run("bench memory -i 1")
            .code == 1);
}
