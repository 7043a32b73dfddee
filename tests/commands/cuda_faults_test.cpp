// A CUDA that does not work, beside an OpenCL that does.

#include <filesystem>

#include "gpucheck/model/text.hpp"
#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

namespace {

test::Machine& beside_opencl(test::Machine& machine, const std::string& script) {
  machine.with_cuda(script).with_pocl().with_faults("as-gpu,as-nvidia,on-pci,discrete");
  std::filesystem::remove(machine.files().path("bare/proc"));
  machine.files().write("bare/proc/driver/nvidia/version", "NVRM version: 570.10\n");
  return machine;
}

// Asked for CUDA, doctor fails with `code`. The plain command fails too, with exit 4, unless CUDA
// is merely not set up. A card that is hidden from CUDA is not run through OpenCL either, which is
// exit 3. Gives the finding.
Json expect_cuda_fault(const test::Machine& machine, const std::string& name,
                       const std::string& link, int code) {
  CAPTURE(name);
  const bool is_hidden = name == "variable_hides_device";
  const bool is_note = name == "library_misplaced";
  const auto plain = machine.run("--paths 1k -i 1 --json");
  const Json report = plain.json();
  CHECK(plain.code == (is_hidden ? 3 : is_note ? 0 : 4));
  CHECK(report["summary"].get<std::string>().starts_with(is_hidden ? "No GPU could be reached."
                                                         : is_note
                                                             ? "OpenCL works: "
                                                             : "OpenCL works; CUDA does not."));
  CHECK(entry_with(report["apis"], "api", "cuda")["status"] ==
        (is_hidden || is_note ? "no_device" : "driver_failure"));
  CHECK(entry_with(report["findings"], "code", name)["severity"] == (is_note ? "note" : "error"));

  const auto asked = machine.run("doctor --api cuda --json");
  CHECK(asked.code == code);
  CHECK(asked.json()["chains"].at(0)["links"].back()["link"] == link);
  return entry_with(asked.json()["findings"], "code", name);
}

}  // namespace

TEST_CASE("a launch that the watchdog stopped is reported as a reset", "[cuda-faults]") {
  test::Machine machine;
  const auto finished =
      machine.with_cuda("cuEventSynchronize 702").run("bench --device cuda:0 --paths 1k --json");
  CHECK(finished.code == 4);
  CHECK(finished.json()["findings"].at(0)["code"] == "driver_reset");
}

TEST_CASE("each error of CUDA's driver gets its cause and a fix that fits", "[cuda-faults]") {
  const auto [script, name, link, code, fix] =
      GENERATE(table<std::string, std::string, std::string, int, std::string>(
          {{"cuInit 999", "cuda_uvm_broken", "initialisation", 4, "modprobe nvidia_uvm"},
           {"cuInit 802", "fabric_manager_down", "initialisation", 4, "machine's administrator"},
           {"cuInit 304", "driver_error", "initialisation", 4, "seccomp"},
           {"cuInit -1", "driver_crashed", "initialisation", 4, "dmesg"},
           {"cuInit 100", "driver_has_no_device", "device", 3, "dmesg"},
           {"cuInit 34", "cuda_stub_library", "library", 4, "only for linking"},
           {"mode 3 cuDevicePrimaryCtxRetain 46", "device_busy", "context", 4,
            "which process holds the card"},
           {"mode 2 cuDevicePrimaryCtxRetain 46", "device_busy", "context", 4, "-c DEFAULT"},
           {"cuDevicePrimaryCtxRetain 2", "out_of_memory", "context", 4, "Close programs"},
           {"cuModuleLoadDataEx 221", "compiler_incomplete", "build", 4, "ptxjitcompiler"},
           {"cuEventSynchronize 719", "driver_error", "launch", 4, "dmesg"},
           {"cuLaunchKernel -1", "driver_crashed", "launch", 4, "dmesg"}}));
  test::Machine machine;
  CHECK_THAT(expect_cuda_fault(beside_opencl(machine, script), name, link, code)["fix"].dump(),
             has_text(fix));
}

TEST_CASE("a libcuda that shadows the driver's is proven, and the fix removes only its folder",
          "[cuda-faults]") {
  const auto [file, script, name] = GENERATE(table<std::string, std::string, std::string>(
      {{"cuda/stubs/libcuda.so", "cuInit 34", "cuda_stub_library"},
       {"cuda/compat/libcuda.so.535.20", "cuInit 803", "cuda_compat_library"},
       {"old/libcuda.so.470.10", "cuInit 803", "variable_breaks_driver"}}));
  test::Machine machine;
  const std::string own = machine.files().path("lib");
  beside_opencl(machine, "")
      .with_cuda(script, file)
      .set("LD_LIBRARY_PATH",
           std::filesystem::path(machine.files().path(file)).parent_path().string() + ':' + own);
  const Json finding = expect_cuda_fault(machine, name, "library", 4);
  CHECK(finding["certainty"] == "proven");
  CHECK(finding["fix"].get<std::string>().starts_with("$ export LD_LIBRARY_PATH=" + own + '\n'));
}

TEST_CASE("a variable that hides the card or disables the JIT is proven as the cause",
          "[cuda-faults]") {
  const auto [variable, value, name, link, code] =
      GENERATE(table<std::string, std::string, std::string, std::string, int>(
          {{"CUDA_VISIBLE_DEVICES", "-1", "variable_hides_device", "device", 3},
           {"CUDA_VISIBLE_DEVICES", "all", "variable_hides_device", "device", 3},
           {"CUDA_DISABLE_PTX_JIT", "1", "variable_breaks_driver", "build", 4}}));
  test::Machine machine;
  const Json finding =
      expect_cuda_fault(beside_opencl(machine, "").set(variable, value), name, link, code);
  CHECK(finding["certainty"] == "proven");
  CHECK(finding["fix"].get<std::string>().starts_with("$ unset " + variable));
}

TEST_CASE("what the machine lacks for CUDA is named", "[cuda-faults]") {
  test::Machine machine;
  const test::Scratch& files = beside_opencl(machine, "cuInit 100").files();
  const auto fix_for = [&](const char* name, const char* link, int code) {
    return expect_cuda_fault(machine, name, link, code)["fix"].dump();
  };
  SECTION("a module of the library's version") {
    machine.with_cuda("cuInit 803", "lib/libcuda.so.575.20");
    CHECK_THAT(fix_for("kernel_driver_mismatch", "version", 4), has_text("reboot"));
  }
  SECTION("the UVM node") {
    std::filesystem::remove(files.path("bare/dev/nvidia-uvm"));
    CHECK_THAT(fix_for("node_missing", "device_nodes", 3), has_text("nvidia-modprobe -u"));
    files.write("bare/.dockerenv", "");
    CHECK_THAT(fix_for("container_lacks_device", "device_nodes", 3), has_text("--gpus all"));
  }
  SECTION("a MIG instance") {
    machine.with_nvml("load 99 mig 1");
    CHECK_THAT(fix_for("mig_without_instances", "device", 3), has_text("nvidia-smi mig"));
  }
  SECTION("a running Fabric Manager") {
    machine.with_cuda("cuInit 802")
        .files()
        .write("bare/proc/driver/nvidia-nvswitch/devices/0/information", "");
    CHECK_THAT(fix_for("fabric_manager_down", "initialisation", 4),
               has_text("systemctl start nvidia-fabricmanager"));
  }
  SECTION("a libcuda where the linker looks") {
    std::filesystem::remove(files.path("lib/libcuda.so.1"));
    files.write("lib/libcuda.so.1", "");
    CHECK_THAT(fix_for("library_damaged", "library", 4), has_text("570"));
    machine.with_cuda("", "bare/usr/local/nvidia/lib64/libcuda.so.570.10");
    CHECK_THAT(fix_for("library_misplaced", "library", 3), has_text("usr/local/nvidia/lib64"));
  }
}

TEST_CASE("a wrong or stale result through CUDA is exit 1, also in the smoke test",
          "[cuda-faults]") {
  const std::string fault = GENERATE("scale-payoff", "idle");
  const std::string line =
      GENERATE("check --paths 20k", "doctor", "bench --api cuda --paths 20k -i 4");
  CAPTURE(fault, line);
  test::Machine machine;
  const auto finished = beside_opencl(machine, "").with_cuda_faults(fault).run(line);
  CHECK(finished.code == 1);
  CHECK_THAT(finished.out.substr(0, finished.out.find('\n')), has_text("cuda:0"));
}

TEST_CASE("a CUDA that hangs fails the verdict, and leaves OpenCL its time", "[cuda-faults]") {
  test::Machine machine;
  const auto finished = beside_opencl(machine, GENERATE("cuInit -2", "cuLaunchKernel -2"))
                            .run("--paths 1k -i 1 --timeout 12 --json");
  CHECK(finished.code == 4);
  CHECK(entry_with(finished.json()["results"], "device", "0:0")["status"] == "pass");
  CHECK(finished.survivors.empty());
  CHECK(entry_with(finished.json()["findings"], "code", "driver_hung")["severity"] == "error");
}

TEST_CASE("a card that is too old for gpucheck's PTX is not called broken", "[cuda-faults]") {
  test::Machine machine;
  const Json report = beside_opencl(machine, "capability 35").run("--paths 1k -i 1 --json").json();
  CHECK(entry_with(report["apis"], "api", "cuda")["status"] == "skipped");
  CHECK_THAT(report["summary"].dump(), !has_text("does not"));
}

TEST_CASE("asked for CUDA, check names the cause too", "[cuda-faults]") {
  test::Machine machine;
  const auto finished =
      beside_opencl(machine, "").set("CUDA_DISABLE_PTX_JIT", "1").run("--api cuda --paths 1k");
  CHECK(finished.code == 4);
  CHECK_THAT(finished.out, has_text("unset CUDA_DISABLE_PTX_JIT"));
  CHECK_THAT(machine.with_cuda("capability 35").run("--api cuda").err, has_text("Maxwell"));
}

TEST_CASE("of two cards, the one that lacks an API is named, and none is called ok untried",
          "[cuda-faults]") {
  test::Machine machine;
  beside_opencl(machine, "devices 2")
      .with_nvml("load 99 cards 2")
      .with_card("0000:04:00.0", "nvidia", "10DE:2335");
  const auto plain = machine.run("--paths 1k");
  CHECK(plain.code == 0);
  CHECK_THAT(plain.out, has_text("CUDA 12.4 works; not visible to OpenCL") &&
                            has_text("No OpenCL driver for the NVIDIA GPU"));
  const auto all = machine.run("--paths 1k --api all");
  CHECK(all.code == 3);
  CHECK(all.out.starts_with("On the card at 0000:04:00.0, CUDA works and OpenCL does not."));
  CHECK(machine.run("doctor --device cuda:0 --json").json()["chains"].size() == 1);
  CHECK(machine.with_cuda("cuInit 34")
            .with_nvml("cards 2 second 15")
            .run("--paths 1k")
            .out.starts_with("The GPU at 0000:04:00.0 is lost"));
}

TEST_CASE("an OpenCL driver that crashes is not called merely absent", "[cuda-faults]") {
  const auto finished =
      test::Machine().with_cuda().with(test::FakeDriver().fault("load", "crash")).run("check");
  CHECK(finished.code == 4);
  CHECK(finished.out.starts_with("CUDA works; OpenCL does not."));
}
