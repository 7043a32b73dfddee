// Why a device that is listed does not give a checked result.

#include <fmt/format.h>

#include <algorithm>

#include "../families.hpp"
#include "advice.hpp"
#include "gpucheck/model/text.hpp"
#include "rules.hpp"

namespace gpucheck::doctor {
namespace {

Link broken_link_of(const Result& result) {
  if (!result.failed_while) return Link::result;
  if (result.failed_while == Stage::running) return Link::launch;
  return result.failed_while == Stage::building ? Link::build : Link::context;
}

struct Reading {
  const char* code;
  const char* cause;
  std::string fix;
};

// What the driver's own words are known to mean.
std::optional<Reading> read_symptoms(const Setting& setting, Family family, Link link,
                                     const Finding& failure) {
  const auto says = [&](std::string_view words) {
    return contains(failure.cause, words) ||
           std::any_of(failure.evidence.begin(), failure.evidence.end(),
                       [&](const std::string& line) { return contains(line, words); });
  };
  if (says("amdgcn-mesa-mesa3d.bc")) {
    return Reading{"compiler_lacks_gpu", "Mesa's old driver, Clover, cannot compile for this GPU.",
                   "Use the rusticl platform of Mesa 23.1 or later, or ROCm:\n$ export "
                   "RUSTICL_ENABLE=radeonsi"};
  }
  if (says("unknown target CPU")) {
    return Reading{"compiler_lacks_cpu", "The driver's compiler is older than this processor.",
                   "Install a newer PoCL, built with a newer LLVM."};
  }
  if (says("opencl-c-base.h") || says("opencl-c.h")) {
    return Reading{"compiler_incomplete", "The driver's compiler lacks Clang's OpenCL headers.",
                   find_provider(setting, "opencl-c-base.h")};
  }
  if (family == Family::nvidia && link == Link::build && failure.code == "driver_error" &&
      failure.evidence.empty()) {
    return Reading{
        "compiler_incomplete", "NVIDIA's compiler library, libnvidia-nvvm, seems to be missing.",
        setting.in_container
            ? "Update the container runtime, or bind libnvidia-nvvm.so.4 into the container."
            : find_provider(setting, "libnvidia-nvvm.so.4")};
  }
  if (family == Family::pocl && (says("Final linking") || says("\"ld\""))) {
    return Reading{"compiler_incomplete", "PoCL cannot run the system's linker.",
                   install(setting, {"binutils", "binutils", "binutils", "binutils", "binutils"})};
  }
  if (says("ALLOCATION_FAILURE") || says("OUT_OF_HOST_MEMORY") || says("ran out of memory") ||
      (link == Link::context && says("CL_OUT_OF_RESOURCES"))) {
    return Reading{"out_of_memory", "There is not even a little memory free for the device.",
                   "Close programs that hold its memory, and check `ulimit -v`."};
  }
  if (family == Family::nvidia && link == Link::context &&
      (says("CL_INVALID_DEVICE ") || says("CL_DEVICE_NOT_AVAILABLE"))) {
    return Reading{"device_busy", "Another program seems to hold the GPU in exclusive mode.",
                   "This shows the mode and who holds it:\n$ nvidia-smi -q -d COMPUTE,PIDS"};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Fault> execution_fault(const Evidence& evidence, const Device& device,
                                     const Trial& trial) {
  if (!trial.failure) return std::nullopt;
  Fault fault{broken_link_of(trial.result), *trial.failure};
  const auto explained_by = [&](Fault better) {
    std::vector<std::string> seen = {fault.finding.cause};
    seen.insert(seen.end(), fault.finding.evidence.begin(), fault.finding.evidence.end());
    seen.insert(seen.end(), better.finding.evidence.begin(), better.finding.evidence.end());
    better.finding.evidence = seen;
    better.finding.device = device.id;
    return better;
  };

  if (trial.passes_with)
    return explained_by(cured_by(evidence, *trial.passes_with, device, fault.link));
  if (trial.passes_unoptimised) {
    return explained_by(fault_at(
        Link::result, "compiler_miscompiles", true, "The driver's optimiser produces wrong code.",
        {"with -cl-opt-disable the result is right"},
        "Install another version of the driver. Until then, build kernels with -cl-opt-disable."));
  }
  if (fault.link == Link::result) return fault;
  if (const auto reading =
          read_symptoms(evidence.setting, family_of(device), fault.link, fault.finding)) {
    return explained_by(
        fault_at(fault.link, reading->code, false, reading->cause, {}, reading->fix));
  }
  fault.finding.fix =
      fault.link == Link::build
          ? "The kernel is plain OpenCL 1.2, so reinstall the driver or try another version."
          : "Try another version of the driver. The kernel's log shows whether the GPU hung or was "
            "reset:\n" +
                as_root(evidence.setting, "dmesg | tail -50");
  return fault;
}

}  // namespace gpucheck::doctor
