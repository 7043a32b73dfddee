#include "gpucheck/analysis/gates.hpp"

#include "support/catch.hpp"
#include "support/ids.hpp"
#include "support/saved.hpp"

using namespace gpucheck;

namespace {

// The codes of the gates that the run misses.
std::string missed(const analysis::Gates& gates, Report run) {
  analysis::apply_gates(gates, run);
  std::string codes;
  for (const Finding& finding : run.findings)
    codes += finding.severity == Severity::error ? finding.code.name() : "";
  CHECK(run.status == (codes.empty() ? Status::pass : Status::below_expectation));
  return codes;
}

}  // namespace

TEST_CASE("a baseline allows its tolerance and the measured noise, and no more", "[gates]") {
  analysis::Gates gates{.baseline = test::node_run("then").get<Report>()};
  CHECK(missed(gates, test::node_run("now", 2)).empty());
  CHECK(missed(gates, test::node_run("now", 0.91)).empty());
  Report slow = test::node_run("now", 0.85);
  CHECK(missed(gates, slow) == "slower_than_baseline");
  Timing& seconds = slow.results[1].seconds;
  seconds.spread = 0.04 * *seconds.total;
  CHECK(missed(gates, slow).empty());
  seconds.spread = *seconds.total;
  slow.results[1].throughput->value /= 1.3;
  CHECK(missed(gates, slow) == "slower_than_baseline");
  gates.tolerance = 0.3;
  CHECK(missed(gates, slow).empty());
}

TEST_CASE("a result that only the baseline has, or of another job, fails", "[gates]") {
  const analysis::Gates gates{.baseline = test::node_run("then").get<Report>()};
  Report run = test::node_run("now");
  SECTION("the device has another id, and the job another seed") {
    run.devices[1].id = run.results[1].device = "3:0"_id;
    run.results[1].job["seed"] = 9;
    CHECK(missed(gates, run).empty());
  }
  SECTION("the baseline's release did not say that its paths were chosen") {
    run.results[1].auto_sized = false;
    CHECK(missed(gates, run).empty());
  }
  SECTION("it was built otherwise") {
    run.results[1].compiler_options = "-cl-opt-disable";
    CHECK(missed(gates, run) == "unlike_jobs");
  }
  SECTION("it is gone") {
    run.results.erase(run.results.begin() + 1);
    CHECK(missed(gates, run) == "result_missing");
    analysis::apply_gates(gates, run);
    CHECK_THAT(
        run.findings.back().fix.value_or(""),
        has_text("$ gpucheck doctor") && has_text("A new baseline would hide the missing device"));
  }
  SECTION("it is of another model") {
    run.devices[1].name = "NVIDIA H100";
    CHECK(missed(gates, run) == "result_missing");
  }
  SECTION("the job differs") {
    run.results[1].job["fixings"] = 256;
    CHECK(missed(gates, run) == "unlike_jobs");
  }
}

TEST_CASE("a longer latency is the slower one", "[gates]") {
  const analysis::Gates gates{.baseline = test::saved_run("report").get<Report>()};
  const auto with_latency = [&](double factor) {
    Report run = *gates.baseline;
    for (Result& result : run.results) {
      if (result.workload == "latency") *result.figures[0].value *= factor;
    }
    return missed(gates, run);
  };
  CHECK(with_latency(0.5).empty());
  CHECK(with_latency(2) == "slower_than_baseline");
}

TEST_CASE("the GPUs are counted, and only they must reach the speedup", "[gates]") {
  Report run = test::node_run("now");
  CHECK(missed({.gpus = 1, .min_speedup = 20}, run).empty());
  CHECK(missed({.gpus = 2}, run) == "gpu_count");
  CHECK(missed({.gpus = 0}, run) == "gpu_count");
  CHECK(missed({.min_speedup = 500}, run) == "speedup_too_low");
  run.results[1].speedup.reset();
  CHECK(missed({.min_speedup = 0.1}, run) == "speedup_too_low");
}

TEST_CASE("a missed gate is recorded with the result that missed it", "[gates]") {
  Report run = test::saved_run("report");
  analysis::apply_gates({.min_speedup = 500, .min_fraction_of_peak = 0.97}, run);
  std::vector<std::string> workloads;
  for (const Result& result : run.results) {
    if (!result.missed_gates.empty()) workloads.push_back(result.workload);
  }
  CHECK(workloads == std::vector<std::string>{"asian", "memory"});
}

TEST_CASE("each gate on speed says what to do about a miss", "[gates]") {
  Report saved = test::saved_run("report");
  analysis::apply_gates({.min_speedup = 500, .min_fraction_of_peak = 0.97}, saved);
  Report slow = test::node_run("now", 0.5);
  analysis::apply_gates({.baseline = test::node_run("then").get<Report>()}, slow);
  const auto fix_of = [](const Report& run, Code code) {
    const auto found = std::ranges::find(run.findings, code, &Finding::code);
    REQUIRE(found != run.findings.end());
    return found->fix.value_or("");
  };
  CHECK_THAT(fix_of(saved, Code::speedup_too_low), has_text("--baseline"));
  CHECK_THAT(fix_of(saved, Code::share_too_low), has_text("$ gpucheck report"));
  CHECK_THAT(fix_of(slow, Code::slower_than_baseline), has_text("$ gpucheck report"));
}

TEST_CASE("a device that failed is not also said to be missing", "[gates]") {
  Report run = test::node_run("now");
  run.results[1].status = Outcome::wrong_result;
  CHECK(missed({.baseline = test::node_run("then").get<Report>()}, run).empty());
}
