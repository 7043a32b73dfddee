// Signals, deadlines and the terminal. The times here are promises about ending, not speeds.

#include <csignal>
#include <thread>

#include "gpucheck/model/text.hpp"
#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

TEST_CASE("a signal stops a huge job within a second and leaves no process", "[lifecycle]") {
  const int signal = GENERATE(SIGINT, SIGTERM);
  test::Machine machine;
  test::Program program(machine.with_pocl().launch("bench --paths 1e13 --json"));
  while (program.descendants().size() < 2)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  std::this_thread::sleep_for(std::chrono::seconds(1));
  program.signal(signal);
  const auto finished = program.finish();
  CHECK(finished.code == 128 + signal);
  CHECK(finished.seconds < 1);
  CHECK(finished.survivors.empty());
  CHECK(finished.json()["status"] == "interrupted");
  CHECK(finished.json()["results"].size() == 2);
}

TEST_CASE("what had finished before a signal is still reported", "[lifecycle]") {
  test::Machine machine;
  const std::string reached = machine.files().path("reached");
  machine.with_pocl().with_faults("hang-later").set("FAULT_LAYER_MARK", reached);
  test::Program program(machine.launch("bench --paths 10k --json"));
  program.await_file(reached);
  program.signal(SIGINT);
  const Json results = program.finish().json()["results"];
  CHECK(entry_with(results, "device", "host")["status"] == "pass");
  CHECK(entry_with(results, "device", "0:0")["reason"] == "interrupted");
}

TEST_CASE("the deadline ends the command with exit 4", "[lifecycle]") {
  const auto finished =
      test::Machine().run("bench --device host --paths 1e13 --timeout 500ms --json");
  CHECK(finished.code == 4);
  CHECK(finished.seconds < 1.5);
  CHECK(finished.survivors.empty());
  CHECK(finished.json()["findings"][0]["code"] == "deadline_passed");
}

TEST_CASE("a device that ran out of time is not shown as broken", "[lifecycle]") {
  const auto finished = test::Machine().run("bench --device host --paths 1e13 --timeout 2s");
  CHECK_THAT(finished.out, has_text("  timeout  ") && !has_text("FAILED"));
}

TEST_CASE("workers die with a gpucheck that is killed", "[lifecycle]") {
  test::Machine machine;
  machine.with(test::FakeDriver().gpu("Stuck").fault(GENERATE("load", "build", "launch"), "hang"));
  test::Program program(machine.launch("bench"));
  program.await_file(machine.files().path("reached"));
  CHECK_FALSE(program.descendants().empty());
  program.signal(SIGKILL);
  CHECK(program.finish().survivors.empty());
}

TEST_CASE("progress and colour appear on a terminal, and only there", "[lifecycle]") {
  test::Machine machine;
  const char* const line = "bench --device host --paths 1e13 --timeout 1.5";
  const auto on_terminal = [&] {
    test::Launch launch = machine.launch(line);
    launch.on_terminal = true;
    return test::run(launch).out;
  };
  CHECK_THAT(on_terminal(), has_text("% Timing host") && has_text("\r\x1b[K\x1b[1;31m"));
  const auto piped = machine.run(line);
  CHECK_FALSE(contains(piped.out + piped.err, "\x1b"));
  machine.set("NO_COLOR", "1");
  CHECK_FALSE(contains(on_terminal(), "\x1b[1;31m"));
}
