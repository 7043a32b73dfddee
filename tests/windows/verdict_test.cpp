// The exit table of docs/apis.md on Windows.

#include "computer.hpp"
#include "support/catch.hpp"

using namespace gpucheck;
using test::Computer, test::entry_with, test::geforce, test::radeon;

namespace {

const std::vector<std::string> kCardCommands = {"check --paths 1k -i 1 --no-comparison", "doctor",
                                                "list", "stress --duration 0.1 --memory 8Mi"};

// The scripted CUDA computes on an OpenCL driver, which shows only the processor.
Computer& with_only_cuda(Computer& computer, const Json& adapters) {
  return computer.with({{"adapters", adapters}})
      .loading({computer.add_working("pocl.dll")})
      .with_cuda();
}

Json verdict_on(const Computer& computer, const std::string& line, int code) {
  const auto finished = computer.run(line + " --json");
  INFO(line << '\n' << finished.json()["findings"].dump(1));
  CHECK(finished.code == code);
  return finished.json();
}

}  // namespace

TEST_CASE("a card that only CUDA reaches passes, unless OpenCL is asked for", "[verdict]") {
  Computer computer;
  with_only_cuda(computer, Json::array({geforce()}));
  for (const std::string& line : kCardCommands) {
    const Json report = verdict_on(computer, line, 0);
    CHECK(entry_with(report["devices"], "type", "gpu")["id"] == "cuda:0");
    CHECK(entry_with(report["findings"], "code", "driver_not_installed")["severity"] == "note");
  }
  verdict_on(computer, "check --api opencl", 3);
}

TEST_CASE("beside a card that works, each other card gets its own verdict", "[verdict]") {
  const auto [other, code, finding] = GENERATE(table<Json, int, std::string>(
      {{radeon({{"bus", 9}}), 3, "gpu_unreachable"},
       {radeon({{"bus", 9}, {"problem", 43}}), 4, "adapter_problem"},
       {radeon({{"bus", 9}, {"instance", R"(PCI\VEN_1002&DEV_164E\0)"}}), 0, "gpu_unreachable"}}));
  Computer computer;
  with_only_cuda(computer, Json::array({geforce(), other}));
  const Json report = verdict_on(computer, kCardCommands[0], code);
  CHECK(entry_with(report["results"], "device", "cuda:0")["status"] == "pass");
  CHECK(entry_with(report["findings"], "code", finding)["severity"] ==
        (code == 0 ? "note" : "error"));
  CHECK_THAT(entry_with(report["findings"], "code", "gpu_unreachable")["cause"].dump(),
             has_text("0000:09:00.0"));
  verdict_on(computer, "doctor", code);
}

TEST_CASE("a broken CUDA fails a card that OpenCL reaches", "[verdict]") {
  Computer computer;
  const std::string driver = computer.add_working("nvopencl64.dll");
  computer.with({{"adapters", {geforce({{"opencl", driver}})}}})
      .loading({driver})
      .with_faults("as-gpu,as-nvidia,on-pci,discrete,small-memory")
      .with_cuda("cuInit 803");
  for (const std::string& line : kCardCommands)
    CHECK(verdict_on(computer, line, 4)["findings"].at(0)["code"] == "kernel_driver_mismatch");
  verdict_on(computer, kCardCommands[0] + " --api opencl", 0);
}
