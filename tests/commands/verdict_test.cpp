// The exit table of docs/apis.md, row by row, in each command that a row applies to.

#include "gpucheck/model/text.hpp"
#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

namespace {

constexpr const char* kFirstAddress = "0000:03:00.0";
constexpr const char* kSecondAddress = "0000:04:00.0";
constexpr const char* kOtherAddress = "0000:0a:00.0";

const std::vector<std::string> kRunningCommands = {
    "check --paths 1k -i 1 --no-comparison", "bench --paths 1k -i 1 --no-comparison", "doctor",
    "sweep asian --sizes 100 -i 1", "stress --duration 0.1 --memory 8Mi"};

// Those, and `list`. A whole `report` takes long, so each row runs it once.
std::vector<std::string> verdict_commands(bool with_report = false) {
  std::vector<std::string> commands = kRunningCommands;
  commands.emplace_back("list");
  if (with_report) commands.emplace_back("report");
  return commands;
}

// CUDA shows both cards, and OpenCL only the first.
test::Machine& with_two_nvidia_cards(test::Machine& machine, const std::string& script = "") {
  machine.with_cuda("devices 2 " + script)
      .with_nvml("load 99 cards 2")
      .with_card(kSecondAddress, "nvidia", "10DE:2335")
      .with_pocl()
      .with_faults("as-gpu,as-nvidia,on-pci,discrete,small-memory");
  machine.files().write("bare/dev/nvidia1", "");
  return machine;
}

test::Machine& with_one_nvidia_card(test::Machine& machine, const std::string& script = "") {
  return machine.with_cuda(script).with_pocl().with_faults(
      "as-gpu,as-nvidia,on-pci,discrete,small-memory");
}

Json run_to(const test::Machine& machine, const std::string& line, int code,
            const std::string& status) {
  const auto finished = machine.run(line + " --json");
  Json report = finished.json();
  INFO(line << '\n' << report["findings"].dump(1));
  CHECK(finished.code == code);
  CHECK(report["status"] == status);
  return report;
}

Json status_under(const Json& report, const std::string& api, const std::string& address) {
  for (const Json& entry : report["apis"]) {
    if (entry["api"] == api && entry["pci_address"] == address) return entry;
  }
  FAIL("no status of " << api << " on " << address << " in " << report["apis"].dump(1));
  return {};
}

bool has_severity(const Json& report, const std::string& severity) {
  return std::ranges::any_of(report["findings"],
                             [&](const Json& finding) { return finding["severity"] == severity; });
}

}  // namespace

TEST_CASE("a card that only CUDA reaches passes, with a note on how to set OpenCL up",
          "[verdict]") {
  const std::string line = GENERATE(from_range(verdict_commands(true)));
  CAPTURE(line);
  test::Machine machine;
  machine.with_cuda().files().write("bare/.dockerenv", "");
  const Json report = run_to(machine, line, 0, "pass");
  CHECK(report["devices"].at(0)["id"] == "cuda:0");
  CHECK(status_under(report, "cuda", kFirstAddress)["status"] ==
        (line == "list" ? "skipped" : "pass"));
  CHECK(status_under(report, "opencl", kFirstAddress)["status"] == "no_device");
  const Json note = entry_with(report["findings"], "code", "container_lacks_driver");
  CHECK(note["severity"] == "note");
  CHECK_THAT(note["fix"].dump(), has_text("NVIDIA_DRIVER_CAPABILITIES"));
}

TEST_CASE("occupancy studies a card that only CUDA reaches, whatever the other cards lack",
          "[verdict]") {
  test::Machine machine;
  machine.with_cuda().with_card(kOtherAddress, "amdgpu", "1002:744C");
  CHECK(run_to(machine, "occupancy", 0, "pass")["results"].at(0)["device"] == "cuda:0");
}

TEST_CASE("occupancy fails for a broken CUDA on the card that it studies", "[verdict-failures]") {
  test::Machine machine;
  const Json report =
      run_to(with_one_nvidia_card(machine, "cuInit 34"), "occupancy", 4, "driver_failure");
  CHECK(status_under(report, "cuda", kFirstAddress)["status"] == "driver_failure");
}

TEST_CASE("an API that is not set up is not shown as broken", "[verdict]") {
  test::Machine machine;
  CHECK_THAT(machine.with_cuda().run("doctor").out, has_text("absent") && !has_text("BROKEN"));
  CHECK_THAT(machine.run("doctor --api opencl").out, has_text("BROKEN"));
  CHECK_THAT(machine.with_pocl().run("list --device cpu").out, !has_text("no GPU"));
}

TEST_CASE("a container is blamed only for the card that it was given", "[verdict]") {
  test::Machine machine;
  machine.with_cuda("cuInit 100").with_card(kSecondAddress, "nvidia", "10DE:2335");
  const test::Scratch& files = machine.files();
  std::filesystem::remove(files.path("bare/proc"));
  files.write("bare/.dockerenv", "");
  files.write(fmt::format("bare/proc/driver/nvidia/gpus/{}/information", kSecondAddress),
              "Device Minor: \t 0\n");
  if (GENERATE(false, true))
    files.write(fmt::format("bare/proc/driver/nvidia/gpus/{}/information", kFirstAddress),
                "Device Minor: \t 1\n");
  const Json report = run_to(machine, GENERATE("check", "doctor"), 3, "no_device");
  CHECK(status_under(report, "cuda", kFirstAddress)["required"] == false);
  CHECK(status_under(report, "cuda", kSecondAddress)["required"] == true);
  CHECK(report["findings"].dump().find("driver_has_no_device") != std::string::npos);
}

TEST_CASE("a card with no device is not excused on the host or in a privileged container",
          "[verdict]") {
  test::Machine machine;
  with_one_nvidia_card(machine).with_card(kOtherAddress, "nvidia", "10DE:2335");
  if (GENERATE(false, true)) {
    machine.files().write("bare/.dockerenv", "");
    machine.files().write("bare/dev/mem", "");
    machine.files().write("bare/dev/nvidia1", "");
  }
  run_to(machine, "check --paths 1k -i 1", 3, "no_device");
}

TEST_CASE("an API that is named is required", "[verdict]") {
  const std::string line = GENERATE(from_range(verdict_commands()));
  test::Machine only_cuda;
  run_to(only_cuda.with_cuda(), line + " --api opencl", 3, "no_device");
  run_to(only_cuda, line + " --api all", 3, "no_device");

  test::Machine only_opencl;
  only_opencl.with_nvml("load 99").with_pocl().with_faults("as-gpu,on-pci,discrete,small-memory");
  const Json report = run_to(only_opencl, line, 0, "pass");
  CHECK(entry_with(report["findings"], "code", "driver_not_installed")["severity"] == "note");
  run_to(only_opencl, line + " --api cuda", 3, "no_device");
}

TEST_CASE("an API that is named is required of a card that is chosen by id", "[verdict-notes]") {
  const std::string line = GENERATE("check --paths 1k -i 1 --no-comparison", "doctor");
  const std::string choice =
      GENERATE(" --device 0:0 --api all", " -d 0 --api all", " --device 0:0 --api cuda");
  test::Machine machine;
  const Json report = run_to(with_one_nvidia_card(machine), line + choice, 0, "pass");
  CHECK(status_under(report, "cuda", kFirstAddress)["status"] == "pass");
  run_to(machine.with_cuda_faults("idle"), line + choice, 1, "wrong_result");

  test::Machine only_opencl;
  only_opencl.with_nvml("load 99").with_pocl().with_faults("as-gpu,on-pci,discrete,small-memory");
  run_to(only_opencl, line + choice, 3, "no_device");
}

TEST_CASE("OpenCL is required, if it is named, of a card that is chosen by CUDA's id",
          "[verdict-notes]") {
  const std::string line = GENERATE("check --paths 1k -i 1 --no-comparison", "doctor");
  const std::string choice =
      GENERATE(" --device cuda:0 --api all", " --device cuda:0 --api opencl");
  test::Machine machine;
  run_to(machine.with_cuda(), line + choice, 3, "no_device");
  const Json report = run_to(with_one_nvidia_card(machine), line + choice, 0, "pass");
  CHECK(entry_with(report["results"], "device", "cuda:0")["requested"] == true);
  CHECK(status_under(report, "opencl", kFirstAddress)["status"] == "pass");
}

TEST_CASE("a container under WSL passes through CUDA", "[verdict]") {
  test::Machine machine;
  const test::Scratch& files = machine.with_cuda().files();
  for (const char* folder : {"bare/sys", "bare/dev"})
    std::filesystem::remove_all(files.path(folder));
  files.write("bare/usr/lib/wsl/drivers/nvmdi.inf_amd64_f55c/libcuda.so.1.1", "");
  // Outside a container, the driver store may hold the driver of a card that is gone.
  CHECK(run_to(machine, "check --paths 1k -i 1", 3, "no_device")["apis"].empty());
  files.write("bare/.dockerenv", "");
  for (const std::string& line : verdict_commands())
    CHECK(run_to(machine, line, 0, "pass")["devices"].at(0)["id"] == "cuda:0");
}

TEST_CASE("a card that works is not shown as broken for another card's fault", "[verdict]") {
  test::Machine machine;
  machine.with_cuda()
      .with_card(kOtherAddress, "amdgpu", "1002:744C")
      .with_card(kSecondAddress, "amdgpu", "1002:747E");
  CHECK_THAT(machine.run("doctor").out, has_text("absent  NVIDIA") && has_text("BROKEN  AMD") &&
                                            !has_text("BROKEN  NVIDIA") &&
                                            has_text("CUDA works, but 2 GPUs cannot be reached."));
}

TEST_CASE("another tenant's card gets no failing gauge and no guess at a cause", "[verdict]") {
  test::Machine machine;
  machine.with_cuda().with_card(kSecondAddress, "nvidia", "10DE:2335");
  machine.files().write("bare/.dockerenv", "");
  CHECK_THAT(machine.run("check --paths 1k -i 1 --format prometheus").out,
             has_text(kFirstAddress) && !has_text(kSecondAddress));
  CHECK(status_under(run_to(machine, "list", 0, "pass"), "opencl", kSecondAddress)["cause"] ==
        "The card is withheld from this container or job.");
}

TEST_CASE("a driver that ignores a visibility variable does not run the hidden card", "[verdict]") {
  test::Machine machine;
  machine.with_card(kFirstAddress, "amdgpu", "1002:744C")
      .with_pocl()
      .with_faults("as-gpu,on-pci,discrete,small-memory")
      .set("ROCR_VISIBLE_DEVICES", "-1");
  const Json report = run_to(machine, GENERATE("check", "doctor", "stress"), 3, "no_device");
  CHECK(report["results"].empty());
  CHECK_THAT(entry_with(report["findings"], "code", "gpu_withheld").dump(),
             has_text("error") && has_text("unset ROCR_VISIBLE_DEVICES"));
  CHECK_THAT(report["findings"].dump(), !has_text("no_gpu_hardware") && !has_text("not_installed"));
}

TEST_CASE("each card runs through the first API that reaches it, and is listed once", "[verdict]") {
  const std::string line = GENERATE(from_range(kRunningCommands));
  CAPTURE(line);
  test::Machine machine;
  const Json report = run_to(with_two_nvidia_cards(machine), line, 0, "pass");
  std::vector<std::string> ids;
  for (const Json& device : report["devices"]) ids.push_back(device["id"]);
  CHECK(ids == std::vector<std::string>{"0:0", "cuda:1", "host"});
  CHECK(entry_with(report["results"], "device", "0:0")["status"] == "pass");
  CHECK(entry_with(report["results"], "device", "cuda:1")["status"] == "pass");
  CHECK(status_under(report, "cuda", kFirstAddress)["device"] == "cuda:0");
  CHECK(status_under(report, "opencl", kSecondAddress)["device"].is_null());
}

TEST_CASE("a wrong result on one card of two is exit 1, through either API", "[verdict-failures]") {
  const std::string line = GENERATE(from_range(kRunningCommands));
  const bool through_cuda = GENERATE(true, false);
  CAPTURE(line, through_cuda);
  test::Machine machine;
  with_two_nvidia_cards(machine);
  if (through_cuda) {
    machine.with_cuda_faults("idle");
  } else {
    machine.with_faults("as-gpu,as-nvidia,on-pci,discrete,small-memory,idle");
  }
  const Json report = run_to(machine, line, 1, "wrong_result");
  CHECK(status_under(report, through_cuda ? "cuda" : "opencl",
                     through_cuda ? kSecondAddress : kFirstAddress)["status"] == "wrong_result");
  CHECK(entry_with(report["results"], "device", through_cuda ? "0:0" : "cuda:1")["status"] ==
        "pass");
}

TEST_CASE("a report fails for a card that computes wrongly through both APIs",
          "[verdict-failures]") {
  test::Machine machine;
  with_one_nvidia_card(machine).with_faults("as-gpu,on-pci,idle").with_cuda_faults("idle");
  run_to(machine, "report", 1, "wrong_result");
}

TEST_CASE("a GPU that no API reaches is exit 3 and is named, though another one passes",
          "[verdict-failures]") {
  const auto [driver, id, cause, with_report] =
      GENERATE(table<std::string, std::string, std::string, bool>(
          {{"amdgpu", "1002:744C", "driver_not_installed", true},
           {"i915", "8086:56A0", "driver_not_installed", false},
           {"nouveau", "10DE:2684", "kernel_driver_nouveau", false}}));
  for (const std::string& line : verdict_commands(with_report)) {
    CAPTURE(line, driver);
    test::Machine machine;
    with_one_nvidia_card(machine).with_card(kOtherAddress, driver, id);
    machine.files().write("bare/dev/kfd", "");
    const Json report = run_to(machine, line, 3, "no_device");
    CHECK_THAT(entry_with(report["findings"], "code", "gpu_unreachable")["cause"].dump(),
               has_text(kOtherAddress));
    CHECK(entry_with(report["findings"], "code", cause)["severity"] == "error");
    CHECK_THAT(report["summary"].dump(), has_text("0a:00.0"));
    CHECK(status_under(report, "opencl", kOtherAddress)["status"] == "no_device");
    if (line == "list") continue;
    CHECK(status_under(report, "opencl", kFirstAddress)["status"] != "no_device");
    CHECK(entry_with(report["results"], "device", "0:0")["status"] == "pass");
  }
}

TEST_CASE("a card that was not asked for does not count", "[verdict-notes]") {
  const std::string line = GENERATE(from_range(verdict_commands()));
  test::Machine machine;
  with_one_nvidia_card(machine).with_card(kOtherAddress, "amdgpu", "1002:744C");
  run_to(machine, line + " --device 0:0", 0, "pass");
  run_to(machine, line + " --api cuda", 0, "pass");
}

TEST_CASE("an installed CUDA that fails is exit 4, with OpenCL and without it",
          "[verdict-failures]") {
  const auto [script, code] =
      GENERATE(table<std::string, std::string>({{"cuInit 34", "cuda_stub_library"},
                                                {"cuInit 803", "driver_error"},
                                                {"cuInit -1", "driver_crashed"}}));
  const bool has_opencl = GENERATE(true, false);
  for (const std::string& line : verdict_commands(!has_opencl && code == "cuda_stub_library")) {
    CAPTURE(line, script, has_opencl);
    test::Machine machine;
    has_opencl ? with_one_nvidia_card(machine, script) : machine.with_cuda(script);
    const Json report = run_to(machine, line, 4, "driver_failure");
    CHECK(entry_with(report["findings"], "code", code)["severity"] == "error");
    CHECK(status_under(report, "cuda", kFirstAddress)["status"] == "driver_failure");
    // Setting OpenCL up would not fix CUDA.
    if (!has_opencl)
      CHECK(entry_with(report["findings"], "code", "driver_not_installed")["severity"] == "note");
  }
}

TEST_CASE("CUDA is recorded as failing where only tensor work tried it", "[verdict-notes]") {
  test::Machine machine;
  with_one_nvidia_card(machine, "capability 75 model 1 cuDevicePrimaryCtxRetain 46");
  const Json report = run_to(machine, "bench tensor --device gpu", 4, "driver_failure");
  CHECK(status_under(report, "cuda", kFirstAddress)["status"] == "driver_failure");
}

TEST_CASE("a broken CUDA does not count where OpenCL was asked for by name", "[verdict-notes]") {
  const std::string line = GENERATE(from_range(verdict_commands()));
  test::Machine machine;
  run_to(with_one_nvidia_card(machine, "cuInit 34"), line + " --api opencl", 0, "pass");
}

TEST_CASE("an installed OpenCL driver that crashes is exit 4, though CUDA runs the card",
          "[verdict-failures]") {
  const std::string line = GENERATE(from_range(verdict_commands()));
  CAPTURE(line);
  test::Machine machine;
  machine.with_cuda().with(test::FakeDriver().fault("load", "crash"), "nvidia");
  const Json report = run_to(machine, line, 4, "driver_failure");
  CHECK(entry_with(report["findings"], "code", "driver_crashed")["severity"] == "error");
  CHECK(status_under(report, "opencl", kFirstAddress)["status"] == "driver_failure");
  if (line != "list") CHECK(status_under(report, "cuda", kFirstAddress)["status"] == "pass");
}

TEST_CASE("another vendor's driver that crashes does not fail the card", "[verdict]") {
  test::Machine machine;
  machine.with_cuda().with(test::FakeDriver().fault("load", "crash"), "amdocl64");
  const Json report = run_to(machine, GENERATE("check --paths 1k", "doctor"), 0, "pass");
  CHECK(entry_with(report["findings"], "code", "driver_crashed")["severity"] == "warning");
}

TEST_CASE("a card that is withheld, passed through, display-only or integrated is no failure",
          "[verdict-notes]") {
  const auto [driver, id, setting, note] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"nvidia", "10DE:2335", "container", "gpu_withheld"},
           {"amdgpu", "1002:744C", "container", "gpu_withheld"},
           {"amdgpu", "1002:744C", "ROCR_VISIBLE_DEVICES", "gpu_withheld"},
           {"vfio-pci", "10DE:2684", "", "gpu_withheld"},
           {"ast", "1A03:2000", "", ""},
           {"radeon", "1002:515E", "", "gpu_unreachable"},
           {"i915", "8086:A780", "", "gpu_unreachable"},
           {"amdgpu", "1002:164E", "", "gpu_unreachable"}}));
  test::Machine machine;
  with_one_nvidia_card(machine).with_card(kOtherAddress, driver, id);
  if (setting == "container") machine.files().write("bare/.dockerenv", "");
  if (setting.ends_with("DEVICES")) machine.set(setting, "");
  for (const std::string& line : verdict_commands()) {
    CAPTURE(line, driver, setting);
    const Json report = run_to(machine, line, 0, "pass");
    CHECK_FALSE(has_severity(report, "error"));
    if (note.empty()) continue;
    CHECK(status_under(report, "opencl", kOtherAddress)["required"] == false);
    if (line == "doctor") CHECK_FALSE(has_severity(report, "warning"));
    if (line == "list") CHECK_THAT(report["summary"].dump(), has_text("1 unused GPU"));
    if (line != "doctor" || !setting.empty()) {
      const Json finding = entry_with(report["findings"], "code", note);
      CHECK(finding["severity"] == "note");
      CHECK_THAT(finding["cause"].dump(), has_text(kOtherAddress));
    }
  }
}

TEST_CASE("a discrete card with no driver fails beside an integrated GPU that works",
          "[verdict-notes]") {
  const std::string line = GENERATE(from_range(verdict_commands()));
  test::Machine machine;
  machine.with_card(kFirstAddress, "i915", "8086:A780")
      .with_pocl()
      .with_faults("as-gpu,on-pci,small-memory");
  run_to(machine, line, 0, "pass");
  run_to(machine.with_card(kOtherAddress, "amdgpu", "1002:747E"), line, 3, "no_device");
}

TEST_CASE("bench passes on a machine with no GPU at all, and not on one whose GPU is out of reach",
          "[verdict]") {
  test::Machine machine;
  machine.with_pocl();
  run_to(machine, "bench --paths 1k -i 1", 0, "pass");
  run_to(machine, "check --paths 1k -i 1", 3, "no_device");
  run_to(machine.with_card(kOtherAddress, "amdgpu", "1002:744C"), "bench --paths 1k -i 1", 3,
         "no_device");
}

TEST_CASE("a card that a variable hides is explained by that, and not by a missing second API",
          "[verdict]") {
  test::Machine machine;
  machine.with_cuda().set("CUDA_VISIBLE_DEVICES", "-1");
  const Json report =
      run_to(machine, GENERATE("check", "doctor", "stress", "bench", "list"), 3, "no_device");
  CHECK_THAT(report["summary"].dump(), !has_text("OpenCL"));
  CHECK_THAT(report["findings"].dump(), !has_text("PoCL"));
  CHECK(entry_with(report["findings"], "code", "variable_hides_device")["severity"] == "error");
  CHECK(entry_with(report["findings"], "code", "driver_not_installed")["severity"] == "note");
}

TEST_CASE("a saved run of an API that this version lacks opens whole", "[verdict]") {
  test::Machine machine;
  std::string text = machine.with_cuda().run("--api cuda --paths 1k -i 1 --json").out;
  for (std::size_t at = 0; (at = text.find("\"cuda", at)) != std::string::npos; ++at)
    text.replace(at + 1, 4, "hyle");
  const std::string from = "report --from " + machine.files().write("run.json", text);
  const Json again = machine.run(from + " --json").json();
  CHECK(again["results"] == Json::parse(text)["results"]);
  CHECK(again["apis"] == Json::parse(text)["apis"]);
  CHECK(again["devices"].at(0)["hyle_version"] == "12.4");
  CHECK_THAT(machine.run(from + " --format text").out, has_text("hyle:0"));
}
