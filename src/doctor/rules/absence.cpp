// Nothing is broken, but something is not there: a driver, support for the card, or the card.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "../families.hpp"
#include "advice.hpp"
#include "gpucheck/model/text.hpp"
#include "rules.hpp"

namespace gpucheck::doctor {
namespace {

// Broadwell to Ice Lake and Elkhart Lake, by the high byte of the PCI id.
bool is_intel_gen8_to_gen11(const os::PciGpu& gpu) {
  constexpr std::array kSeries = {0x16U, 0x22U, 0x19U, 0x5AU, 0x31U, 0x59U,
                                  0x3EU, 0x87U, 0x9BU, 0x8AU, 0x45U, 0x4EU};
  return gpu.vendor_id == os::kIntelId &&
         std::count(kSeries.begin(), kSeries.end(), gpu.device_id >> 8) > 0;
}

// Polaris, Tonga and Fiji, and whatever is old enough for the radeon kernel driver.
bool is_amd_before_vega(const os::PciGpu& gpu) {
  const unsigned id = gpu.device_id;
  return gpu.vendor_id == os::kAmdId && (gpu.driver == "radeon" || (id >= 0x67C0 && id <= 0x67FF) ||
                                         (id >= 0x6900 && id <= 0x699F) || id == 0x7300);
}

std::string use_rusticl(const Setting& setting) {
  return install(setting, driver_package(Family::mesa, setting)) +
         "\nFrom Mesa 23.1 on, also:\n$ export RUSTICL_ENABLE=radeonsi";
}

Fault no_opencl_on_wsl() {
  return fault_at(
      Link::platform, "wsl_unsupported", false, "Under WSL, only Intel GPUs have an OpenCL driver.",
      {"the kernel is Microsoft's"},
      "For an Intel GPU, install Intel's compute runtime. For another, run OpenCL programs on "
      "Windows itself, or build PoCL with its CUDA back end.");
}

std::optional<Fault> hidden_by_sandbox(const Setting& setting) {
  if (!setting.in_flatpak && !setting.environment.contains("SNAP")) return std::nullopt;
  const char* const sandbox = setting.in_flatpak ? "Flatpak" : "Snap";
  return fault_at(Link::registration, "sandbox_hides_driver", false,
                  fmt::format("The {} sandbox does not show the system's OpenCL drivers.", sandbox),
                  {setting.in_flatpak ? "/.flatpak-info exists" : "SNAP is set"},
                  fmt::format("Run gpucheck, and your OpenCL program, outside {}.", sandbox));
}

}  // namespace

Fault driver_absent(const Evidence& evidence, Family family, const os::PciGpu* gpu) {
  const Setting& setting = evidence.setting;
  if (auto fault = hidden_by_sandbox(setting)) return *fault;
  const std::string nowhere = fmt::format("none is registered in {}, and none was found elsewhere",
                                          printable(evidence.registry.directory));
  if (gpu != nullptr && gpu->vendor_id == os::kIntelId && gpu->device_id < 0x1000 &&
      gpu->device_id >> 8 != 0x0B) {
    return fault_at(Link::registration, "gpu_unsupported", false,
                    "This Intel GPU is older than Intel's OpenCL runtime supports.",
                    {"its id is of a generation before Broadwell"},
                    "Run OpenCL on the CPU instead:\n" +
                        install(setting, driver_package(Family::pocl, setting)));
  }
  if (family == Family::nvidia && setting.in_container) {
    return fault_at(Link::registration, "container_lacks_driver", false,
                    "This container has the GPU, but not NVIDIA's OpenCL library.",
                    {"NVIDIA_DRIVER_CAPABILITIES=" +
                     shell_word(os::value_of(setting.environment, "NVIDIA_DRIVER_CAPABILITIES"))},
                    "Start it with `--gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility`.");
  }
  const bool is_debian =
      setting.distribution == Distribution::debian || setting.distribution == Distribution::ubuntu;
  const bool wants_rusticl =
      family == Family::amd && (is_debian || (gpu != nullptr && is_amd_before_vega(*gpu)));
  return fault_at(
      Link::registration, "driver_not_installed", false,
      family == Family::pocl
          ? "No OpenCL driver for the CPU is installed."
          : fmt::format("No OpenCL driver for the {} GPU is installed.", maker_of(family)),
      {nowhere},
      wants_rusticl ? use_rusticl(setting) : install(setting, driver_package(family, setting)));
}

Fault device_refused(const Evidence& evidence, const Driver& driver, const os::PciGpu* gpu) {
  const Setting& setting = evidence.setting;
  if (setting.in_wsl && driver.family == Family::nvidia) return no_opencl_on_wsl();
  const auto& platforms = driver.alone->inventory.platforms;
  const Link link = platforms.empty() ? Link::platform : Link::device;
  std::vector<std::string> seen = {printable(driver.library) +
                                   (platforms.empty() ? " loads, and offers no platform"
                                                      : " offers a platform without this device")};
  if (!platforms.empty() && platforms[0].error) seen.push_back(*platforms[0].error);
  seen.insert(seen.end(), driver.alone->output.begin(), driver.alone->output.end());
  const auto fault = [&](const char* code, std::string cause, std::string fix) {
    return fault_at(link, code, false, std::move(cause), seen, std::move(fix));
  };

  if (std::any_of(seen.begin(), seen.end(),
                  [](const auto& line) { return contains(line, " BAR "); })) {
    return fault("resizable_bar_off", "Intel's runtime refuses this card without Resizable BAR.",
                 "Turn on Resizable BAR and Above 4G Decoding in the firmware's settings.");
  }
  if (gpu != nullptr && driver.family == Family::intel && is_intel_gen8_to_gen11(*gpu) &&
      !contains(driver.library, "legacy1")) {
    return fault("gpu_needs_older_driver",
                 "Intel's runtime has left out this generation since version 24.35.",
                 "Install intel-opencl-icd-legacy1 from Intel's compute-runtime releases, or your "
                 "distribution's legacy package.");
  }
  if (gpu != nullptr && driver.family == Family::amd && is_amd_before_vega(*gpu)) {
    return fault("gpu_needs_older_driver",
                 "ROCm no longer supports GPUs older than Vega; Mesa does.", use_rusticl(setting));
  }
  if (gpu == nullptr) {
    return fault(
        "driver_has_no_device", fmt::format("{} finds no device.", printable(driver.library)),
        driver.family == Family::mali
            ? "libmali needs the vendor's kernel driver, of the same version. Under panfrost or "
              "panthor, use Mesa's rusticl."
            : "If this machine has hardware for it, update the driver. If not, it does no harm.");
  }
  return fault(
      "gpu_unsupported",
      fmt::format("The {} driver loads, but does not accept this GPU.", maker_of(driver.family)),
      "Install a version that supports this GPU and this kernel. The kernel's log may say more:\n" +
          as_root(setting, "dmesg | grep -iE 'NVRM|amdgpu|kfd|i915|xe '"));
}

Fault hardware_absent(const Evidence& evidence) {
  const Setting& setting = evidence.setting;
  if (setting.in_wsl) return no_opencl_on_wsl();
  if (auto fault = hidden_by_sandbox(setting); fault && !setting.sees_pci_bus) return *fault;
  if (setting.in_container && !setting.sees_pci_bus) {
    return fault_at(Link::device_nodes, "container_lacks_device", false,
                    "This container shows no GPU.", {"it does not show the PCI bus either"},
                    "If the host has one, start the container with `--gpus all` (NVIDIA) or "
                    "`--device /dev/dri` (AMD, Intel).");
  }
  std::vector<std::string> seen = {setting.sees_pci_bus
                                       ? "no NVIDIA, AMD or Intel GPU is on the PCI bus"
                                       : "no PCI bus is visible, and no driver shows a GPU"};
  for (const os::PciGpu& gpu : evidence.gpus) {
    seen.push_back(fmt::format("{} ({:04x}:{:04x}) is only a display adapter", gpu.address,
                               gpu.vendor_id, gpu.device_id));
  }
  const std::string on_cpu = evidence.devices.empty()
                                 ? "OpenCL can also run on the CPU:\n" +
                                       install(setting, driver_package(Family::pocl, setting))
                                 : "To test OpenCL without one:\n$ gpucheck --device all";
  return fault_at(Link::kernel_driver, "no_gpu_hardware", setting.sees_pci_bus,
                  "This machine has no GPU that can compute.", seen,
                  "In a virtual machine, pass one through or choose a type that has one; otherwise "
                  "check the card's "
                  "seat and power, and the firmware's settings. " +
                      on_cpu);
}

}  // namespace gpucheck::doctor
