#include "gpucheck/program/diagnosis.hpp"
#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("a program is called starved only after seconds of steady launching at a low load",
          "[program]") {
  const auto [wall, launching, mean_load, launches, code] =
      GENERATE(table<double, double, double, std::uint64_t, std::string>(
          {{20, 15, 5, 3'000, "gpu_starved"},
           {20, 15, 20, 900'000, "launches_too_small"},
           {60, 12, 19, 3'000, ""},  // 95% once it has started
           {4, 2, 1, 50, ""}}));
  program::ProgramEvidence evidence;
  evidence.run.time_launching = Seconds(launching);
  evidence.run.use = {.wall_seconds = wall,
                      .gpus = {{.mean_load_percent = mean_load, .active_seconds = launching}},
                      .kernel_launches = launches};
  const auto findings = program::diagnose_program(evidence);
  CHECK((findings.empty() ? "" : findings[0].code.name()) == code);
  evidence.run.use.gpus[0].was_shared = true;
  CHECK(program::diagnose_program(evidence).empty());
}
