#include "gpucheck/occupancy/calculator.hpp"

#include <fmt/format.h>

#include "gpucheck/model/text.hpp"
#include "gpucheck/occupancy/compiler_reports.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace gpucheck;

TEST_CASE("every answer of NVIDIA's own calculator is matched", "[occupancy]") {
  const auto lines = split(test::contents_of(test::built_file("occupancy-cases.csv")), "\r\n");
  REQUIRE(lines.size() == 181);
  for (const std::string& line : std::span(lines).subspan(1)) {
    CAPTURE(line);
    const auto cells = split(line, ",");
    const auto number = [&](std::size_t column) {
      return static_cast<unsigned>(std::stoul(cells.at(column)));
    };
    const Occupancy fit = occupancy::calculate(occupancy::find_limits(cells[0]).value(),
                                               {number(1), number(2), number(3)});
    CHECK(std::array{fit.groups, fit.warps, fit.max_warps} ==
          std::array{number(4), number(5), number(6)});
  }
}

TEST_CASE("the limiter is named, with the nearest change that helps", "[occupancy]") {
  const auto hopper = occupancy::find_limits("SM_90a").value();
  const auto first_step = [&](const KernelResources& need) {
    const Occupancy fit = occupancy::calculate(hopper, need);
    const Improvement step = fit.improvements.empty() ? Improvement{"none"} : fit.improvements[0];
    return fmt::format("{}: {} {} {}", fit.limited_by, step.change, step.value, step.warps);
  };
  CHECK(first_step({256, 32, 0}) == "warps: none 0 0");
  CHECK(first_step({256, 40, 0}) == "registers: registers 32 64");
  CHECK(first_step({32, 16, 0}) == "groups: group_size 64 64");
  CHECK(first_step({256, 32, 49152}) == "local_memory: local_memory 45568 40");
  const auto tied = occupancy::calculate(hopper, {256, 64, 49152}).improvements;
  REQUIRE(tied.size() == 2);
  CHECK(occupancy::calculate(hopper, {256, tied[0].value, tied[1].value}).warps == 40);
  CHECK_FALSE(occupancy::find_limits("sm_130"));
}

TEST_CASE("the change with the largest gain is reported besides the smallest one", "[occupancy]") {
  const auto hopper = occupancy::find_limits("sm_90").value();
  const auto furthest = [&](const KernelResources& need) {
    std::string text;
    for (const Improvement& step : occupancy::calculate(hopper, need).furthest)
      text += fmt::format("{} {} {};", step.change, step.value, step.warps);
    return text;
  };
  // 16 groups fit in 228 KiB if each takes 13.25 KiB beside the driver's one.
  CHECK(furthest({128, 12, 43264}) == "local_memory 13568 64;group_size 512 64;");
  CHECK(furthest({256, 32, 0}).empty());
  CHECK(furthest({32, 16, 0}).empty());    // the nearest size already fills it
  CHECK(furthest({256, 128, 0}).empty());  // never far fewer registers
}

TEST_CASE("AMD code objects and their occupancy agree with clang", "[occupancy]") {
  const std::string target = GENERATE("gfx803", "gfx906", "gfx90a", "gfx1010", "gfx1030");
  const auto architecture = occupancy::find_limits(target).value();
  const test::Scratch folder;
  const std::vector<std::pair<int, int>> needs = {{10, 10},  {24, 10},  {40, 10}, {70, 10},
                                                  {128, 10}, {250, 10}, {10, 84}, {10, 95}};
  std::string source;
  for (const auto& [vector, scalar] : needs) {
    source += fmt::format(
        "kernel __attribute__((reqd_work_group_size({}, 1, 1))) void k{}_{}() {{ __asm "
        "volatile(\"\" ::: \"v{}\", \"s{}\"); }}\n",
        architecture.warp_size, vector, scalar, vector, scalar);
  }
  const auto compile = [&](const char* stage) {
    return test::run({{"clang", "-target", "amdgcn-amd-amdhsa", "-mcpu=" + target, "-nogpulib",
                       "-O2", stage, "-o", "-", folder.write("k.cl", source)}})
        .out;
  };
  const std::string assembly = compile("-S");
  const std::string object = compile("-c");
  const auto reports = occupancy::read_amd_code_object(object);
  REQUIRE(reports.size() == needs.size());
  for (const auto& [name, report] : reports) {
    CAPTURE(target, name);
    const int waves =
        std::stoi(assembly.substr(assembly.find("; Occupancy: ", assembly.find(name + ':')) + 13));
    const Occupancy fit = occupancy::calculate(
        architecture, {*report.warp_size, *report.registers, 0, *report.scalar_registers});
    CHECK(fit.warps == 4U * waves);
  }
  CHECK(occupancy::read_amd_code_object(object.substr(0, object.size() / 2)).empty());
}

TEST_CASE("ptxas's report is read kernel by kernel", "[occupancy]") {
  const auto reports = occupancy::read_ptxas_log(
      "ptxas info    : Compiling entry function 'a' for 'sm_90'\n"
      "ptxas info    : Function properties for a\n"
      "ptxas         .     16 bytes stack frame, 12 bytes spill stores, 8 bytes spill loads\n"
      "ptxas info    : Used 40 registers, used 1 barriers, 1024 bytes smem\n"
      "ptxas info    : Function properties for helper\n"
      "    0 bytes stack frame, 99 bytes spill stores, 0 bytes spill loads\n"
      "ptxas info    : Compiling entry function 'b' for 'sm_90'\r\n"
      "ptxas info    : Used 8 registers\r\n");
  CHECK(reports.at("a").registers == 40U);
  CHECK(reports.at("a").spilled_bytes == 12U);
  CHECK(reports.at("a").local_memory_bytes == 1024U);
  CHECK(reports.at("b").registers == 8U);
  CHECK(reports.at("b").local_memory_bytes == 0U);
}
