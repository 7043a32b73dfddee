// gpucheck outlives any driver. The times here are promises about ending, not speeds.

#include "gpucheck/model/text.hpp"
#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

namespace {

// Runs the line as JSON and as text on a terminal, side by side, and checks what must always hold.
Json outlive(const test::Machine& machine, const std::string& line, int code, int timeout = 20) {
  const std::string limited = line + " --timeout " + std::to_string(timeout);
  test::Launch on_terminal = machine.launch(limited + " --color never --verbose");
  on_terminal.on_terminal = true;
  test::Program text(on_terminal);
  const auto json = machine.run(limited + " --json");
  auto screen = text.finish();
  INFO(screen.out);
  for (const test::Finished& finished : {json, screen}) {
    CHECK(finished.code == code);
    CHECK(finished.seconds < timeout + 1);
    CHECK(finished.survivors.empty());
  }
  // The progress line's own "erase to the end" is the only escape allowed.
  for (const std::string& piece : split('x' + screen.out, "\x1b"))
    CHECK((piece.starts_with("[K") || piece.starts_with('x')));
  CHECK_FALSE(contains(screen.out, "\xff"));
  return json.json();
}

std::size_t passes_in(const Json& report) {
  return std::count_if(report["results"].begin(), report["results"].end(),
                       [](const Json& result) { return result["status"] == "pass"; });
}

}  // namespace

TEST_CASE("a driver that crashes or exits gives exit 4 and is named", "[drivers]") {
  const std::string command = GENERATE("check -i 1 --paths 1k", "doctor");
  const std::string stage = GENERATE("open", "load", "build", "launch");
  const std::string kind = GENERATE("crash", "exit");
  CAPTURE(command, stage, kind);
  test::Machine machine;
  const Json report =
      outlive(machine.with(test::FakeDriver().gpu("Bad").fault(stage, kind)), command, 4);
  const Json finding = report["findings"][0];
  CHECK(finding["code"] == (kind == "crash" ? "driver_crashed" : "driver_exited"));
  CHECK_THAT(finding["cause"].get<std::string>(), has_text("libfake.so") || has_text("Bad"));
  CHECK_THAT(finding["evidence"].dump(), has_text("fake driver at " + stage));
}

TEST_CASE("a driver that hangs gives exit 4 within the deadline", "[drivers]") {
  const std::string command = GENERATE("check -i 1 --paths 1k", "doctor");
  const std::string stage = GENERATE("load", "build", "launch");
  CAPTURE(command, stage);
  test::Machine machine;
  const Json report = outlive(machine.with(test::FakeDriver().gpu("Stuck").fault(stage, "hang")),
                              command, 4, stage == "load" ? 8 : 4);
  CHECK_THAT(report["findings"].dump() + report["results"].dump(),
             has_text(stage == "load"    ? "libfake.so hung"
                      : stage == "build" ? "building the kernel"
                                         : "running the kernel"));
  if (command == "doctor") CHECK(report["chains"].at(0)["finding"] == "driver_hung");
}

TEST_CASE("a driver's own output reaches neither the JSON nor the terminal", "[drivers]") {
  // The fake computes nothing, so going on to the end means a wrong result.
  test::Machine machine;
  machine.with(
      test::FakeDriver().gpu("Loud").fault(GENERATE("load", "build", "launch"), "chatter"));
  CHECK(outlive(machine, "check -i 1 --paths 1k", 1)["findings"][0]["code"] == "wrong_result");
  CHECK(passes_in(outlive(machine.with_pocl(), "bench --device cpu -i 1 --paths 1k", 0)) == 2);
}

TEST_CASE("one bad driver does not take the good ones down", "[drivers]") {
  test::Machine machine;
  machine.with_pocl().with(
      test::FakeDriver().gpu("Bad").fault(GENERATE("open", "devices"), "crash"));
  const Json unaffected = outlive(machine, "bench --device cpu -i 1 --paths 1k", 0);
  CHECK(passes_in(unaffected) == 2);
  CHECK(entry_with(unaffected["findings"], "code", "driver_crashed")["severity"] == "warning");
  CHECK(passes_in(outlive(machine, "bench -i 1 --paths 1k", 4)) == 2);
  CHECK(outlive(machine, "list", 4)["devices"][0]["type"] == "cpu");
  CHECK(passes_in(outlive(machine, "doctor --device cpu", 0)) == 1);
}

TEST_CASE("discovery has a deadline of its own", "[drivers]") {
  test::Machine machine;
  const auto finished =
      machine.with_pocl().with(test::FakeDriver().fault("load", "hang")).run("list --json");
  CHECK(finished.seconds < 10);
  CHECK(finished.json()["devices"][0]["type"] == "cpu");
  CHECK(finished.json()["findings"][0]["code"] == "driver_hung");
}

TEST_CASE("drivers that crash only when loaded together are used separately", "[drivers]") {
  test::Machine machine;
  machine.with_pocl().with(test::FakeDriver().gpu("Jealous").fault("devices", "crash-beside-pocl"));
  CHECK(passes_in(outlive(machine, "check --device cpu --paths 1k", 0)) == 2);
  // Doctor also runs the GPU, which computes nothing.
  const Json report = outlive(machine, "doctor --device cpu", 1);
  CHECK(report["devices"].size() == 3);
  CHECK(entry_with(report["findings"], "code", "driver_conflict")["severity"] == "warning");
}

TEST_CASE("a build error comes with its log, and lack of memory by name", "[drivers]") {
  const auto failure = [](const char* stage, const char* command) {
    return outlive(test::Machine().with(test::FakeDriver().gpu("Card").fault(stage, "error")),
                   command, 4)["findings"][0];
  };
  CHECK_THAT(failure("build", "check").dump(),
             has_text("CL_BUILD_PROGRAM_FAILURE (-11)") && has_text("file not found"));
  CHECK(failure("build", "doctor")["code"] == "compiler_incomplete");
  CHECK_THAT(failure("allocate", "check").dump(),
             has_text("CL_MEM_OBJECT_ALLOCATION_FAILURE (-4)"));
  CHECK(failure("allocate", "doctor")["code"] == "out_of_memory");
  CHECK_THAT(failure("devices", "list").dump(), has_text("CL_OUT_OF_HOST_MEMORY (-6)"));
}

TEST_CASE("a platform with no devices exits 3", "[drivers]") {
  test::Machine machine;
  const Json report =
      outlive(machine.with(test::FakeDriver().platform("Empty")), GENERATE("check", "doctor"), 3);
  CHECK(entry_with(report["findings"], "code", "driver_has_no_device")["severity"] == "error");
}

TEST_CASE("a hostile device name stays text", "[drivers]") {
  test::Machine machine;
  machine.with(test::FakeDriver().platform("\x1b]0;title\a").gpu("\"A\\\x1b[2J\n\xff\xfe"));
  CHECK(outlive(machine, "list", 0)["devices"][0]["name"] == "\"A\\\\x1b[2J\\x0a\\xff\\xfe");
  CHECK(outlive(machine, GENERATE("check -i 1 --paths 1k", "doctor"), 1)["status"] ==
        "wrong_result");
}

TEST_CASE("without a loader, gpucheck starts and says what to install", "[drivers]") {
  test::Machine machine;
  machine.with_pocl().set("LD_AUDIT", test::built_file("no_loader.so"));
  const Json report = outlive(machine, GENERATE("check", "list", "bench", "doctor"), 3);
  CHECK_THAT(entry_with(report["findings"], "code", "loader_missing")["evidence"].dump(),
             has_text("No such file"));
  CHECK(machine.run("bench --device host -i 1 --paths 1k").code == 0);
}

TEST_CASE("a driver that is silent for a few seconds is not called hung for certain", "[drivers]") {
  test::Machine machine;
  const Json finding = machine.with(test::FakeDriver().fault("load", "hang"))
                           .run("list --json --timeout 6")
                           .json()["findings"]
                           .at(0);
  CHECK(finding["certainty"] == "suspected");
  CHECK_THAT(finding["fix"].dump(), has_text("--timeout 2m") && !has_text("disabled"));
}
