#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

namespace {

test::Finished run_on_two(const std::string& line, const std::string& faults = "") {
  test::Machine machine;
  machine.with_pocl().with_faults(faults).set("POCL_DEVICES", "pthread pthread");
  return machine.set("FAULT_LAYER_MARK", machine.files().path("mark")).run("bench --json " + line);
}

// Devices of one kind round alike, so only the order of the additions differs.
void check_same_values(const Json& values, const std::string& job) {
  const Json alone =
      run_on_two("--device 0:0 --no-comparison -i 1 " + job).json()["results"][0]["values"];
  REQUIRE(values.size() == alone.size());
  for (std::size_t k = 0; k < alone.size(); ++k) {
    for (const char* name : {"price", "price_error", "vega"})
      CHECK(values[k][name].get<double>() == Approx(alone[k][name].get<double>()).epsilon(1e-10));
  }
}

}  // namespace

TEST_CASE("two devices share a job, and give the prices of one", "[together]") {
  const std::string job = GENERATE("--paths 2000001", "matrix --size 6001");
  const auto finished = run_on_two("--together " + job);
  const Json report = finished.json();
  CHECK(finished.code == 0);
  double shares = 0;
  double alone = 0;
  for (const char* id : {"0:0", "0:1"}) {
    const Json result = entry_with(report["results"], "device", id);
    CHECK(result["share"]["fraction"] > 0);
    for (const Json& check : result["checks"]) CHECK(check["status"] == "pass");
    shares += result["share"]["fraction"].get<double>();
    alone += result["share"]["throughput_alone"].get<double>();
  }
  CHECK(shares == Approx(1));  // so the host, on the same cores, took none
  const Json& whole = report["together"].at(0);
  CHECK(whole["efficiency"].get<double>() ==
        Approx(whole["throughput"]["value"].get<double>() / alone));
  check_same_values(whole["values"], job);
}

TEST_CASE("the host takes a share when it is named", "[together]") {
  const Json report =
      run_on_two("asian matrix --together --device 0:1 --device host --paths 1M --size 3001")
          .json();
  CHECK(report["status"] == "pass");
  CHECK(report["together"].size() == 2);
  REQUIRE(report["results"].size() == 4);
  for (const Json& result : report["results"]) CHECK(result["share"]["fraction"] > 0);
}

TEST_CASE("a job of one chunk leaves a device out, and passes", "[together]") {
  const Json report = run_on_two("--together asian matrix --size 1 --sigma 0.2 --paths 1").json();
  CHECK(report["status"] == "pass");
  CHECK_THAT(entry_with(report["results"], "device", "0:1")["reason"].get<std::string>(),
             has_text("too small"));
  CHECK(report["together"][0]["efficiency"].is_null());
}

TEST_CASE("when a device dies the other finishes its chunks, and the run exits 4", "[together]") {
  const std::string job = GENERATE("--paths 200k", "matrix --size 2001");
  const auto finished = run_on_two("--together -i 60 " + job, "one-dies");
  const Json report = finished.json();
  CHECK(finished.code == 4);
  const Json dead = entry_with(report["results"], "status", "driver_failure");
  CHECK_THAT(report["summary"].get<std::string>(), has_text(dead["device"]));
  CHECK(dead["share"]["fraction"] > 0);
  CHECK(dead["share"]["fraction"].get<double>() +
            entry_with(report["results"], "status", "pass")["share"]["fraction"].get<double>() ==
        Approx(1));
  CHECK(report["together"].at(0)["efficiency"].is_null());
  check_same_values(report["together"][0]["values"], job);
}

TEST_CASE("a device that hangs is given up in time for the other to finish", "[together]") {
  const auto finished = run_on_two("matrix --size 201 --together -i 70 --timeout 20", "one-hangs");
  const Json report = finished.json();
  CHECK(finished.code == 4);
  CHECK(report["findings"].at(0)["code"] == "driver_hung");
  CHECK(report["together"].at(0)["seconds"]["samples"].size() == 70);
}

TEST_CASE("a wrong device invalidates a partitioned job", "[together]") {
  const auto [job, fault, words] = GENERATE(table<std::string, std::string, std::string>({
      {"--paths 1M --no-comparison", "scale-payoff", "replay check"},
      {"--paths 1M", "nan", "contains a NaN"},
      {"--paths 1M", "idle", "never written"},
      {"--paths 3M", "corrupt", " check: in block"},
      // One read each to calibrate, to time the device alone, for the chunk and for its first
      // repeat.
      {"--device 0:0 --sigma 0.2 --paths 1", "flip-bit-later", "repeat check: run 2 differs"},
      {"matrix --size 901", "flip-bit", "bytes check"},
  }));
  CAPTURE(fault);
  const auto finished = run_on_two("--together " + job, fault);
  const Json report = finished.json();
  CHECK(finished.code == 1);
  CHECK_THAT(entry_with(report["results"], "status", "wrong_result")["reason"].get<std::string>(),
             has_text(words));
  if (fault != "nan") CHECK_FALSE(report.contains("together"));
}

TEST_CASE("a card that two platforms show takes one share", "[together]") {
  test::Machine machine;
  machine.with_pocl().with(test::FakeDriver().gpu("Twin").pci(3)).with_faults("as-gpu,on-pci");
  const Json report =
      machine.run("bench --together --device gpu --paths 10k --no-comparison --json").json();
  CHECK(report["results"].size() == 1);
  CHECK(entry_with(report["findings"], "code", "same_card")["device"] == "1:0");
}
