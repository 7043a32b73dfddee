// Which cards are exempt from the verdict, such as withheld or integrated ones, and which are not.

#include "verdicts.hpp"

using namespace gpucheck;
using namespace test::verdicts;
using test::entry_with;

namespace {

bool has_severity(const Json& report, const std::string& severity) {
  return std::ranges::any_of(report["findings"],
                             [&](const Json& finding) { return finding["severity"] == severity; });
}

}  // namespace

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
