// Which OpenCL driver supports which card, and which distribution releases package it. The sources
// are the distributions' package indexes and Intel's LEGACY_PLATFORMS.md.
#include <fmt/format.h>

#include <cstdlib>
#include "../vendors.hpp"
#include "rules.hpp"

namespace gpucheck::doctor::opencl {
namespace {

using hardware::Generation;

// Debian 12 has the 535 series, and later releases have 550. Arch, and Fedora by now, have 590 or
// later.
Package nvidia_opencl(const HostEnvironment& host, const os::PciGpu* gpu) {
  const DriverSeries card = gpu != nullptr ? nvidia_series_for(*gpu) : DriverSeries();
  if (!host.nvidia_module_version) {
    const bool fits_debian = card.first <= 535 && (!card.last || card.last >= 550);
    return {named_if(fits_debian, "nvidia-opencl-icd"), "",
            named_if(!card.last, "xorg-x11-drv-nvidia-cuda"), named_if(!card.last, "opencl-nvidia"),
            "the OpenCL part of NVIDIA's driver"};
  }
  const long series = nvidia_series_of(host);
  return {
      named_if(debian_has_series(host), "nvidia-opencl-icd"),
      fmt::format("libnvidia-compute-{}", series), named_if(!card.last, "xorg-x11-drv-nvidia-cuda"),
      named_if(arch_has_series(host), "opencl-nvidia"),
      fmt::format(
          "the OpenCL part of NVIDIA's driver {}, from the same source as the rest of the driver",
          *host.nvidia_module_version)};
}

// Debian 13 has no package. Debian 12 and Ubuntu up to 24.04 package a runtime from before the
// legacy split.
Package intel_opencl(const HostEnvironment& host, Generation generation) {
  const auto& release = host.release;
  const bool is_recent_debian = release >= 14.0;
  const bool is_recent_ubuntu = release >= 25.1;
  if (generation == Generation::intel_gen8_to_gen11) {
    const auto name = [](bool is_recent, bool is_unsplit) {
      return is_recent ? "intel-opencl-icd-legacy" : named_if(is_unsplit, "intel-opencl-icd");
    };
    return {.debian = name(is_recent_debian, release == 12.0),
            .ubuntu = name(is_recent_ubuntu, release && release <= 24.04),
            .description =
                "the legacy runtime for Gen8 to Gen11: intel-opencl-icd-legacy1 from Intel's "
                "compute-runtime releases, or your distribution's legacy package"};
  }
  const bool is_xe_lp = generation == Generation::intel_xe_lp;
  const bool fits_ubuntu = is_recent_ubuntu || (is_xe_lp && release >= 22.04) ||
                           (generation == Generation::intel_xe_hpg && release >= 24.04);
  return {named_if(is_recent_debian || (is_xe_lp && release == 12.0), "intel-opencl-icd"),
          named_if(fits_ubuntu, "intel-opencl-icd"), "intel-compute-runtime",
          "intel-compute-runtime",
          "a current OpenCL runtime from Intel's compute-runtime releases"};
}

Package mesa_opencl() {
  return {"mesa-opencl-icd", "mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa",
          "Mesa's OpenCL driver (rusticl)"};
}

// The minimum Mesa version in this release.
std::string_view mesa_version(const HostEnvironment& host) {
  if (host.distribution == Distribution::debian)
    return host.release >= 13.0 ? "25.0" : host.release == 12.0 ? "22.3" : "";
  if (host.distribution == Distribution::ubuntu) return host.release >= 24.04 ? "24.2" : "";
  return "25.0";
}

}  // namespace

Package driver_package(DriverVendor vendor, const HostEnvironment& host, const os::PciGpu* gpu) {
  switch (vendor) {
    case DriverVendor::nvidia:
      return nvidia_opencl(host, gpu);
    case DriverVendor::amd:
      return {.fedora = "rocm-opencl",
              .arch = "rocm-opencl-runtime",
              .description = "ROCm's OpenCL runtime from AMD, in a version that supports this GPU"};
    case DriverVendor::intel:
      return intel_opencl(host, gpu != nullptr ? gpu->generation() : Generation::other);
    case DriverVendor::mesa:
      return mesa_opencl();
    case DriverVendor::pocl:
      return {"pocl-opencl-icd", "pocl-opencl-icd", "pocl", "pocl", "PoCL"};
    case DriverVendor::mali:
      return {.description = "libmali from the board's vendor"};
    case DriverVendor::other:
      break;
  }
  return {.description = "this driver from its vendor"};
}

std::string use_rusticl(const HostEnvironment& host, std::string_view name,
                        std::string_view first_mesa) {
  // An older Mesa has only Clover for the card, if anything.
  std::string fix = install(host, mesa_opencl());
  if (mesa_version(host) < first_mesa) {
    const bool has_backport = host.distribution == Distribution::debian && host.release == 12.0;
    fix =
        fmt::format("Install Mesa's OpenCL driver (rusticl) in version {} or later{}.", first_mesa,
                    has_backport ? ". Debian 12's own is older; bookworm-backports has one" : "");
  }
  return fmt::format("{}\nThen enable the GPU in rusticl:\n$ export RUSTICL_ENABLE={}", fix, name);
}

Package loader_package() {
  return {"ocl-icd-libopencl1", "ocl-icd-libopencl1", "ocl-icd", "ocl-icd",
          "an OpenCL ICD loader (ocl-icd)"};
}

}  // namespace gpucheck::doctor::opencl
