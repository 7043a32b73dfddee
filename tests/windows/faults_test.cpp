// A driver that misbehaves ends as it does on Linux, and leaves no process.

#include <csignal>

#include "computer.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "support/catch.hpp"

using namespace gpucheck;
using test::Computer, test::entry_with, test::geforce, test::windows_file, test::windows_path;

TEST_CASE("a wrong result exits 1", "[faults]") {
  const std::string fault = GENERATE("scale-payoff", "nan", "flaky", "idle");
  CAPTURE(fault);
  const auto finished = Computer().with_faults(fault).run("bench --paths 1M -i 2 --json");
  CHECK(finished.code == 1);
  CHECK(entry_with(finished.json()["results"], "device", "0:0")["status"] == "wrong_result");
}

TEST_CASE("a crash, a hang and a silent exit give Linux's codes", "[faults]") {
  const auto [stage, kind, words] = GENERATE(table<std::string, std::string, std::string>({
      {"context", "error", "CL_INVALID_DEVICE (-33)"},
      {"build", "crash", "0xC0000005 (access violation)"},
      {"launch", "exit", "exited with code 0"},
      {"launch", "hang", "Out of time"},
      {"load", "crash", "0xC0000005 (access violation)"},
      {"devices", "exit", "exited with code 0"},
  }));
  CAPTURE(stage, kind);
  const auto driver = test::FakeDriver().gpu("Bad").fault(stage, kind);
  const std::string line = "bench -i 2 --paths 10k --json --timeout 6";
  Computer computer;
  const std::string library = computer.add(driver, "bad.dll");
  const auto windows =
      computer.with(Json::object()).in_vendors_key(library, 0).loading({library}).run(line);
  const auto on_linux = test::Machine().with(driver).run(line);
  CHECK(windows.code == 4);
  CHECK(on_linux.code == 4);
  CHECK(windows.json()["status"] == on_linux.json()["status"]);
  CHECK(windows.json()["findings"][0]["code"] == on_linux.json()["findings"][0]["code"]);
  CHECK_THAT(windows.out, has_text(words));
  CHECK(windows.err.empty());
}

TEST_CASE("a driver that crashes or hangs as it loads does not take the good one down",
          "[faults]") {
  const std::string kind = GENERATE("crash", "hang", "exit");
  CAPTURE(kind);
  Computer computer;
  const std::string good = computer.add_working("nvopencl64.dll");
  const std::string bad =
      computer.add(test::FakeDriver().gpu("Bad").fault("load", kind), "old ícd.dll");
  computer.with({{"adapters", {geforce({{"opencl", good}})}}})
      .in_vendors_key(bad, 0)
      .loading({good, bad})
      .with_faults("as-gpu,on-pci");
  const auto finished = computer.run(kind == "crash" ? "bench all --device gpu --json"
                                                     : "bench --device gpu --paths 10k --json");
  const Json report = finished.json();
  CHECK(finished.code == 0);
  CHECK(entry_with(report["results"], "device", "0:0")["status"] == "pass");
  CHECK_THAT(report["findings"].dump(),
             has_text("old ícd.dll") && has_text(kind == "hang" ? "hung" : "reg add"));
}

TEST_CASE("a worker dies with gpucheck", "[faults]") {
  Computer computer;
  const std::string library =
      computer.add(test::FakeDriver().gpu("Bad").fault("launch", "hang"), "bad.dll");
  computer.with(Json::object()).loading({library});
  test::Program program(computer.launch({windows_file("gpucheck.exe"), "bench"}));
  program.await_file(computer.files().path("reached"));
  CHECK(test::living_gpuchecks().size() >= 2);
  program.signal(SIGKILL);
  program.finish();
  CHECK(test::living_gpuchecks().empty());
}

TEST_CASE("a driver reset is reported as one", "[faults]") {
  const int resets = GENERATE(0, 2);
  Computer computer;
  const std::string library =
      computer.add(test::FakeDriver().gpu("Bad").fault("launch", "error"), "bad.dll");
  const auto finished =
      computer.with({{"resets", resets}}).loading({library}).run("bench --paths 10k --json");
  CHECK(finished.code == 4);
  CHECK(finished.json()["findings"][0]["code"] == (resets > 0 ? "driver_reset" : "driver_error"));
  CHECK(contains(finished.out, "Windows logged 2 resets") == (resets > 0));
}
