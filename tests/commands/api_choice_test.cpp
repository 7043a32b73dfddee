// How --api and --device change which cards and APIs the verdict requires.

#include "verdicts.hpp"

using namespace gpucheck;
using namespace test::verdicts;
using test::entry_with;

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

TEST_CASE("a card that was not asked for does not count", "[verdict-notes]") {
  const std::string line = GENERATE(from_range(verdict_commands()));
  test::Machine machine;
  with_one_nvidia_card(machine).with_card(kOtherAddress, "amdgpu", "1002:744C");
  run_to(machine, line + " --device 0:0", 0, "pass");
  run_to(machine, line + " --api cuda", 0, "pass");
}

TEST_CASE("a broken CUDA does not count where OpenCL was asked for by name", "[verdict-notes]") {
  const std::string line = GENERATE(from_range(verdict_commands()));
  test::Machine machine;
  run_to(with_one_nvidia_card(machine, "cuInit 34"), line + " --api opencl", 0, "pass");
}
