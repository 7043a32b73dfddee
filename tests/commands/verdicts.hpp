#pragma once

// The commands, machines and checks that the tests of the verdict share.

#include "gpucheck/model/text.hpp"
#include "support/catch.hpp"
#include "support/machine.hpp"

namespace gpucheck::test::verdicts {

inline constexpr const char* kFirstAddress = "0000:03:00.0";
inline constexpr const char* kSecondAddress = "0000:04:00.0";
inline constexpr const char* kOtherAddress = "0000:0a:00.0";

inline const std::vector<std::string> kRunningCommands = {
    "check --paths 1k -i 1 --no-comparison", "bench --paths 1k -i 1 --no-comparison", "doctor",
    "sweep asian --sizes 100 -i 1", "stress --duration 0.1 --memory 8Mi"};

// Those, and `list`. A whole `report` takes long, so each row runs it once.
inline std::vector<std::string> verdict_commands(bool with_report = false) {
  std::vector<std::string> commands = kRunningCommands;
  commands.emplace_back("list");
  if (with_report) commands.emplace_back("report");
  return commands;
}

inline Machine& with_one_nvidia_card(Machine& machine, const std::string& script = "") {
  return machine.with_cuda(script).with_pocl().with_faults(
      "as-gpu,as-nvidia,on-pci,discrete,small-memory");
}

inline Json run_to(const Machine& machine, const std::string& line, int code,
                   const std::string& status) {
  const auto finished = machine.run(line + " --json");
  Json report = finished.json();
  INFO(line << '\n' << report["findings"].dump(1));
  CHECK(finished.code == code);
  CHECK(report["status"] == status);
  return report;
}

inline Json status_under(const Json& report, const std::string& api, const std::string& address) {
  for (const Json& entry : report["apis"]) {
    if (entry["api"] == api && entry["pci_address"] == address) return entry;
  }
  FAIL("no status of " << api << " on " << address << " in " << report["apis"].dump(1));
  return {};
}

}  // namespace gpucheck::test::verdicts
