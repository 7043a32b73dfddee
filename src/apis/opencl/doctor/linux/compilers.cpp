#include <algorithm>

#include "../vendors.hpp"
#include "gpucheck/model/text.hpp"
#include "rules.hpp"

namespace gpucheck::doctor::opencl {

std::optional<Symptom> compiler_symptom(const HostEnvironment& host, DriverVendor vendor,
                                        ChainLink link, const Finding& failure) {
  const auto says = [&](std::string_view words) {
    return std::ranges::any_of(failure.evidence,
                               [&](const std::string& line) { return contains(line, words); });
  };
  if (says("amdgcn-mesa-mesa3d.bc")) {
    return Symptom{Code::compiler_lacks_gpu,
                   "Mesa's old driver, Clover, cannot compile for this GPU.",
                   "Use the rusticl platform of Mesa 23.1 or later, or ROCm:\n$ export "
                   "RUSTICL_ENABLE=radeonsi"};
  }
  if (says("unknown target CPU")) {
    return Symptom{Code::compiler_lacks_cpu, "The driver's compiler is too old for this CPU.",
                   "Install a newer PoCL, built with a newer LLVM."};
  }
  if (says("opencl-c-base.h") || says("opencl-c.h")) {
    return Symptom{Code::compiler_incomplete, "The driver's compiler lacks Clang's OpenCL headers.",
                   find_provider(host, "opencl-c-base.h")};
  }
  if (vendor == DriverVendor::nvidia && link == ChainLink::build &&
      failure.code == Code::driver_error && failure.evidence.empty()) {
    return Symptom{
        Code::compiler_incomplete,
        "NVIDIA's compiler library, libnvidia-nvvm, seems to be missing.",
        host.in_container
            ? "Update the container runtime, or bind-mount libnvidia-nvvm.so.4 into the container."
            : find_provider(host, "libnvidia-nvvm.so.4")};
  }
  if (vendor == DriverVendor::pocl && (says("Final linking") || says("\"ld\""))) {
    return Symptom{Code::compiler_incomplete, "PoCL cannot run the system's linker.",
                   install(host, {"binutils", "binutils", "binutils", "binutils", "binutils"})};
  }
  return std::nullopt;
}

}  // namespace gpucheck::doctor::opencl
