#include "gpucheck/model/report.hpp"

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace gpucheck;

TEST_CASE("statuses take precedence in the order: a failed command, 2, 1, 4, 3, 5", "[model]") {
  Report report;
  for (const Status status : {Status::below_expectation, Status::no_device, Status::driver_failure,
                              Status::wrong_result, Status::usage_error, Status::command_failed}) {
    const Status before = report.status;
    escalate(report, status);
    escalate(report, before);
    CHECK(report.status == status);
  }
}

TEST_CASE("the schema accepts a report and rejects a corrupted one", "[model]") {
  const Json good = Report{.payload = ListPayload(), .system = {.time = "2026-01-01T00:00:00Z"}};
  CHECK(test::schema_violations(good).empty());
  for (const Json& change : {Json{{"status", "fine"}}, Json{{"schema", "1"}}, Json{{"extra", 1}},
                             Json{{"summary", std::string(81, 'x')}}}) {
    Json bad = good;
    bad.update(change);
    CHECK_FALSE(test::schema_violations(bad).empty());
  }
}

TEST_CASE("a note hides no later warning of the same cause, and replaces none", "[model]") {
  Report report;
  for (const Severity severity : {Severity::note, Severity::warning, Severity::note})
    add_once(report, {.code = Code::gpu_throttled, .severity = severity, .cause = "It slowed."});
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].severity == Severity::warning);
}

TEST_CASE("a saved run opens with its command's payload, also from an unknown command", "[model]") {
  const CommandUse use{.command = {"python3"}};
  const std::vector<std::pair<Payload, std::string>> commands = {
      {CheckPayload(), "check"},
      {ListPayload(), "list"},
      {BenchPayload(), "bench"},
      {SweepPayload(), "sweep"},
      {StressPayload(), "stress"},
      {DoctorPayload(), "doctor"},
      {WatchPayload(), "watch"},
      {ProgramPayload{ProgramPayload::Mode::watch, use}, "watch"},
      {ProgramPayload{ProgramPayload::Mode::doctor, use}, "doctor"},
      {OccupancyPayload(), "occupancy"},
      {ReportPayload(), "report"},
      {Comparison(), "compare"},
      {UnknownPayload{"teleport"}, "teleport"}};
  for (const auto& [payload, name] : commands) {
    const Json saved = Report{.payload = payload};
    CHECK(saved["command"] == name);
    const Report opened = saved;
    CHECK(opened.payload.index() == payload.index());
    CHECK(Json(opened) == saved);
  }
}
