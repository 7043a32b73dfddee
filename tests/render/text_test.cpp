#include "gpucheck/render/text.hpp"

#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "render/screens/names.hpp"
#include "support/catch.hpp"
#include "support/ids.hpp"
#include "support/saved.hpp"

using namespace gpucheck;

namespace {

Report gpu_report(const std::string& name, double speedup) {
  Report report{.payload = CheckPayload()};
  report.devices = {{"1:0"_id, name, DeviceType::gpu}};
  report.results = {{.workload = "asian",
                     .device = "1:0"_id,
                     .status = Outcome::pass,
                     .seconds = {.total = 0.0014},
                     .throughput = Throughput{1.28e12, "steps/s"},
                     .speedup = Speedup{speedup, kHostId}}};
  report.summary = render::summary(report);
  return report;
}

}  // namespace

TEST_CASE("the verdict says how the GPU compares, flattering or not", "[render]") {
  CHECK(gpu_report("NVIDIA H200", 82.04).summary ==
        "OpenCL works: NVIDIA H200 is correct, at about 80x CPU speed.");
  CHECK(gpu_report("Intel(R) UHD Graphics", 0.4).summary ==
        "OpenCL works: Intel UHD Graphics is correct, but slower than this CPU.");
  CHECK_THAT(gpu_report("Mali", 1.02).summary, has_text("as fast as"));
}

TEST_CASE("the verdict on a command shortens the card's name only if the line is full",
          "[render]") {
  const auto summary_for = [](const std::string& card, const std::vector<Finding>& findings = {}) {
    const CommandUse use{.command = {"python3"},
                         .used_gpu = true,
                         .gpus = {{.name = card, .active_load_percent = 100}}};
    return render::summary({.payload = ProgramPayload{.command_use = use}, .findings = findings});
  };
  CHECK(summary_for("NVIDIA H100 80GB HBM3") ==
        "python3 used the GPU: NVIDIA H100 80GB HBM3, 100% busy while active.");
  CHECK_THAT(summary_for(std::string(90, 'x')), has_text("..., 100% busy while active."));
  const std::string late = summary_for(std::string(90, 'x'), {{.code = Code::deadline_passed}});
  CHECK_THAT(late, has_text("Timed out. ") && has_text("..., 100% busy while active."));
  CHECK(display_width(late) == kSummaryLength);
}

TEST_CASE("where the card's peak is known, its rating does not depend on the CPU", "[render]") {
  for (const double speedup : {67.0, 105.0}) {
    Report report = gpu_report("NVIDIA H100", speedup);
    report.results[0].throughput = Throughput{1.55e12, "steps/s", 2.09e12, 0.7416};
    CHECK_THAT(render::summary(report),
               has_text("OpenCL works: NVIDIA H100 runs at normal speed, "));
    CHECK_THAT(render::text(report, {.verbose = true}), has_text("74% of the 2.09 T steps/s"));
  }
}

TEST_CASE("a speedup has only the digits that the noise of both sides supports", "[render]") {
  Report report = gpu_report("GPU", 67.3);
  CHECK_THAT(report.summary, has_text("about 65x"));
  report.devices.push_back({kHostId, "CPU", DeviceType::host});
  report.results.push_back({.workload = "asian",
                            .device = kHostId,
                            .status = Outcome::pass,
                            .seconds = {.total = 0.1, .spread = 0.012}});
  CHECK_THAT(render::summary(report), has_text("about 60x"));
  CHECK_THAT(render::text(report, {.verbose = true}), has_text("67.3x"));
  CHECK(rounded_ratio_text(0.88, 0.05) == "0.9x");
  CHECK(rounded_ratio_text(1234, 0.05) == "1200x");
  CHECK(rounded_ratio_text(0.031, 9) == "0.03x");
}

TEST_CASE("the first screen says what was checked in plain words", "[render]") {
  Report report = test::saved_run("bench");
  report.payload = CheckPayload();
  const std::string screen = render::text(report, {.columns = 200});
  CHECK_THAT(screen, has_text("every run gives the same bits") &&
                         has_text("totals match the known answer"));
  for (const char* word : {"fixing", "replay", "cross", "Idle"})
    CHECK_THAT(screen, !has_text(word));
  CHECK_THAT(render::text(report, {.verbose = true}), has_text("replay"));

  report.results[1].checks.back() = {"exact", CheckStatus::inconclusive, "too few paths pay"};
  CHECK_THAT(render::text(report, {.columns = 200}),
             has_text("Undecided   whether totals match the known answer: too few paths pay") &&
                 !has_text("; totals match"));
}

TEST_CASE("the host is not counted among the devices that passed", "[render]") {
  Report report = test::saved_run("bench");
  report.results.erase(report.results.begin() + 1);
  for (Result& result : report.results) result.requested = true;
  CHECK_THAT(render::summary(report), has_text("(PoCL) gave correct results."));
}

TEST_CASE("a long name gives way, and the figures do not", "[render]") {
  const Report report = gpu_report(std::string(200, 'N'), 82);
  const std::string screen = render::text(report, {});
  for (const std::string& line : split(screen, "\n")) CHECK(display_width(line) <= 80);
  CHECK_THAT(report.summary, has_text("is correct, at about 80x CPU speed."));
  CHECK_THAT(screen, has_text("correct  1.40 ms   1.28 T      80x"));
}

TEST_CASE("colour appears only on request", "[render]") {
  const Report report = gpu_report("GPU", 2);
  CHECK_FALSE(contains(render::text(report, {}), "\x1b"));
  CHECK(contains(render::text(report, {.color = true}), "\x1b[1;32mcorrect"));
}

TEST_CASE("figures have three digits, counts are exact, and unknown is not zero", "[render]") {
  CHECK(with_prefix(999.7e9) == "1.00 T");
  CHECK(quantity_text(66.1e12, kOperationsPerSecond, "fp32") == "66.1 TFLOPS");
  CHECK(quantity_text(33.4e12, kOperationsPerSecond, "int32") == "33.4 TOPS");
  CHECK(duration_text(0.113) == "113 ms");
  CHECK(duration_text(std::nullopt) == "-");
  CHECK(bytes_text(150109880320) == "140 GiB");
  CHECK(count_text(20'000'000) == "20 M");
  CHECK(count_text(1'048'576) == "1,048,576");
}

TEST_CASE("a PoCL device goes by its processor's name", "[render]") {
  CHECK(render::short_name({.name = "cpu-skylake-avx512-Intel(R) Xeon(R) CPU E5-2680 @ 2.70GHz",
                            .platform = "Portable Computing Language"}) ==
        "Intel Xeon E5-2680 (PoCL)");
}

TEST_CASE("the headline of shared jobs does not hide the least efficient", "[render]") {
  Report report = test::saved_run("together");
  auto& jobs = std::get<BenchPayload>(report.payload).together;
  jobs.resize(1);
  jobs[0].efficiency = 0.96;
  CHECK_THAT(render::summary(report), has_text("the job correctly, at 96% efficiency."));
  jobs.push_back(jobs[0]);
  CHECK_THAT(render::summary(report), has_text("2 jobs correctly, at 96% efficiency."));
  jobs[1].efficiency = 0.38;
  CHECK_THAT(render::summary(report), has_text("2 jobs correctly, at 38 to 96% efficiency."));
  jobs[1].efficiency.reset();
  CHECK_THAT(render::summary(report), !has_text("efficiency"));
}
