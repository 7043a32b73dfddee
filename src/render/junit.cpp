#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "escaping.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/render/formats.hpp"
#include "metrics.hpp"

namespace gpucheck::render {
namespace {

class Suite {
 public:
  explicit Suite(Status status) : has_passed_(status == Status::pass) {}

  // `verdict` is "failure", "error", "skipped", or empty for a pass. Readers fail a suite for any
  // failed case, so a fault that did not fail the run is a skipped case.
  void add(const std::string& group, const std::string& name, double seconds, std::string verdict,
           const std::string& message, const std::string& details) {
    if (has_passed_ && !verdict.empty()) verdict = "skipped";
    ++tests_;
    ++counts_[verdict];
    seconds_ += seconds;
    cases_ += fmt::format("    <testcase classname=\"gpucheck.{}\" name=\"{}\" time=\"{:.6f}\">\n",
                          markup_text(group), markup_text(name), seconds);
    if (!verdict.empty())
      cases_ +=
          fmt::format("      <{0} message=\"{1}\">{1}</{0}>\n", verdict, markup_text(message));
    if (!details.empty())
      cases_ += fmt::format("      <system-out>{}</system-out>\n", markup_text(details));
    cases_ += "    </testcase>\n";
  }

  std::string document(const Report& report) {
    const std::string totals = fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.6f}")",
                                           tests_, counts_["failure"], counts_["error"], seconds_);
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
        "  <testsuite name=\"gpucheck {1}\" {0} skipped=\"{2}\" hostname=\"{3}\" "
        "timestamp=\"{4}\">\n{5}  </testsuite>\n</testsuites>\n",
        totals, markup_text(command_name(report.payload)), counts_["skipped"],
        markup_text(machine_name(report.system).value_or("unknown")),
        markup_text(report.system.time.substr(0, report.system.time.find('Z'))), cases_);
  }

 private:
  bool has_passed_;
  std::string cases_;
  std::size_t tests_ = 0;
  std::map<std::string, std::size_t> counts_;
  double seconds_ = 0;
};

const char* verdict_for(const Result& result) {
  if (result.status == Outcome::pass) return result.missed_gates.empty() ? "" : "failure";
  if (result.status == Outcome::skipped || !result.requested) return "skipped";
  return result.status == Outcome::wrong_result ? "failure" : "error";
}

// Of all its timed runs. Devices that share a job run at the same time, so theirs do not add up.
double seconds_of(const Result& result) {
  const std::vector<double>& runs = result.seconds.samples;
  return result.share ? 0 : std::accumulate(runs.begin(), runs.end(), 0.0);
}

void add_health(const Report& report, Suite& suite) {
  // A warning fails its case only under --strict, which leaves no finding a warning.
  const bool is_strict =
      report.status == Status::below_expectation &&
      std::ranges::count(report.findings, Severity::warning, &Finding::severity) == 0;
  const auto add = [&](const std::string& card, const HealthSignal& signal) {
    suite.add("health", card + ' ' + signal.name, 0,
              signal.status == HealthStatus::fault || (is_strict && signal.is_bad()) ? "failure"
              : signal.status == HealthStatus::unknown                               ? "skipped"
                                                                                     : "",
              signal.detail, fmt::format("{}: {}", name_of(signal.status), signal.detail));
  };
  for (const CardHealth& card : report.health.value_or(std::vector<CardHealth>())) {
    for (const HealthSignal& signal : card.signals) add(card.label(), signal);
  }
  if (const auto* comparison = std::get_if<Comparison>(&report.payload)) {
    for (const HealthOutlier& outlier : comparison->health_outliers)
      add(outlier.hostname + ' ' + outlier.card, outlier.signal);
  }
}

}  // namespace

std::string junit(const Report& report) {
  Suite suite(report.status);
  // Gates and missing devices fail a run in which every result passed.
  const bool is_error = report.status == Status::driver_failure ||
                        report.status == Status::usage_error ||
                        report.status == Status::interrupted;
  // Some readers take the suite's time, and others add up its cases: the verdict has the rest.
  double rest = report.wall_seconds.value_or(0);
  for (const Result& result : report.results) rest -= seconds_of(result);
  suite.add(std::string(command_name(report.payload)), "verdict", std::max(rest, 0.0),
            report.status == Status::pass ? ""
            : is_error                    ? "error"
                                          : "failure",
            report.summary, report.summary + '\n' + findings_text(report, {}));
  for (const Result& result : report.results) {
    std::string details;
    for (const Metric& metric : metrics_of(result)) {
      if (!metric.size)
        details += fmt::format("{}: {:.4g} {}\n", metric.name, *metric.value, metric.unit);
    }
    suite.add(result.workload,
              to_string(result.device) + ' ' + device_of(report, result.device).name,
              seconds_of(result), verdict_for(result),
              result.reason.value_or(joined(result.missed_gates, " ")), details);
  }
  add_health(report, suite);
  if (const auto* comparison = std::get_if<Comparison>(&report.payload)) {
    for (const Outlier& outlier : comparison->outliers) {
      suite.add(outlier.workload, outlier.hostname + ' ' + to_string(outlier.device), 0, "failure",
                fmt::format("{} is at {:.2f} of its group's speed", outlier.figure, outlier.ratio),
                "");
    }
    for (const ComparedRun& run : comparison->runs) {
      if (run.has_failed || run.lacks_gpu)
        suite.add("nodes", run.hostname, 0, "failure",
                  run.has_failed ? run.summary : "it lacks a GPU", "");
    }
  }
  return suite.document(report);
}

}  // namespace gpucheck::render
