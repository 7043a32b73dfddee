#include <fmt/format.h>

#include <algorithm>

#include "../families.hpp"
#include "advice.hpp"
#include "gpucheck/model/text.hpp"
#include "rules.hpp"

namespace gpucheck::doctor {
namespace {

std::string install_nvidia_module(const Setting& setting) {
  if (setting.in_container) return "Install NVIDIA's driver on the host, outside this container.";
  const std::string command =
      setting.distribution == Distribution::ubuntu
          ? as_root(setting, "ubuntu-drivers install")
          : install(setting,
                    {"nvidia-driver nvidia-opencl-icd", "", "akmod-nvidia xorg-x11-drv-nvidia-cuda",
                     "nvidia-open opencl-nvidia", "NVIDIA's driver"});
  const char* const source = setting.distribution == Distribution::debian   ? " (from non-free)"
                             : setting.distribution == Distribution::fedora ? " (from RPM Fusion)"
                                                                            : "";
  return fmt::format("{}\nThen restart, so that NVIDIA's kernel driver{} takes the card.", command,
                     source);
}

bool has_nvidia_libraries(const Evidence& evidence) {
  return std::any_of(evidence.drivers.begin(), evidence.drivers.end(), [](const Driver& driver) {
    return driver.family == Family::nvidia && driver.alone && driver.alone->library &&
           driver.alone->library->has_symbol;
  });
}

const char* module_for(const os::PciGpu& gpu) {
  if (gpu.vendor_id != os::kIntelId) return gpu.vendor_id == os::kNvidiaId ? "nvidia" : "amdgpu";
  const unsigned series = gpu.device_id >> 8;  // Lunar Lake, Panther Lake and Battlemage
  return series == 0x64 || series == 0xB0 || series == 0xE2 ? "xe" : "i915";
}

Fault unbound(const Evidence& evidence, const os::PciGpu& gpu, Family maker) {
  const Setting& setting = evidence.setting;
  Fault fault = fault_at(Link::kernel_driver, "kernel_driver_missing", true,
                         fmt::format("No kernel driver has taken the {} GPU.", maker_of(maker)),
                         {gpu.address + " has no driver in /sys/bus/pci/devices"}, {});
  Finding& finding = fault.finding;
  const char* const module = module_for(gpu);
  if (maker == Family::nvidia && !has_nvidia_libraries(evidence)) {
    finding.fix = install_nvidia_module(setting);
  } else if (maker == Family::nvidia && setting.has_secure_boot) {
    finding.evidence.emplace_back("Secure Boot is on, and refuses modules that it has no key for");
    finding.fix =
        "Enrol the key that signs your modules (see `mokutil --import`), or turn Secure Boot off; "
        "then restart.";
  } else if (maker != Family::nvidia && setting.has_nomodeset) {
    finding.evidence.emplace_back("the kernel was started with nomodeset");
    finding.fix =
        "Take nomodeset out of the kernel's command line in your boot loader, and restart.";
  } else {
    finding.fix =
        fmt::format("Load the driver. If that does not help, the kernel's log says why:\n{}\n{}",
                    as_root(setting, fmt::format("modprobe {}", module)),
                    as_root(setting, fmt::format("dmesg | grep -i {}", module)));
  }
  return fault;
}

std::optional<Fault> version_fault(const Evidence& evidence) {
  const auto& module = evidence.setting.nvidia_module_version;
  constexpr std::string_view kStem = "libnvidia-opencl.so.";
  for (const Driver& driver : evidence.drivers) {
    if (!module || !driver.alone || !driver.alone->library) continue;
    const std::string& path = driver.alone->library->path;
    const std::size_t stem = path.rfind(kStem);
    if (stem == std::string::npos) continue;
    const std::string version = printable(path.substr(stem + kStem.size()));
    if (!contains(version, ".") || version == *module) continue;
    return fault_at(
        Link::kernel_driver, "kernel_driver_mismatch", false,
        fmt::format("NVIDIA's kernel module is version {}, but its library is {}.", *module,
                    version),
        {"/proc/driver/nvidia/version says " + *module, "the library is " + printable(path)},
        evidence.setting.in_container
            ? "Remove NVIDIA's driver libraries from the image; the container toolkit supplies the "
              "host's."
            : "After an update, the old module stays loaded until a restart:\n" +
                  as_root(evidence.setting, "reboot"));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Fault> kernel_driver_fault(const Evidence& evidence, const os::PciGpu& gpu) {
  const Setting& setting = evidence.setting;
  const Family maker = family_of(gpu).value_or(Family::other);
  if (!gpu.driver) return unbound(evidence, gpu, maker);
  const std::vector<std::string> bound = {
      fmt::format("{} is bound to {}", gpu.address, *gpu.driver)};
  if (gpu.is_passed_through()) {
    return fault_at(
        Link::kernel_driver, "kernel_driver_passthrough", true,
        fmt::format("The {} GPU is reserved for a virtual machine.", maker_of(maker)), bound,
        fmt::format("Use it inside the virtual machine. To use it here, take {:04x}:{:04x} out of "
                    "the {} ids in /etc/modprobe.d or on the kernel's command line, and restart.",
                    gpu.vendor_id, gpu.device_id, *gpu.driver));
  }
  if (gpu.driver == "nouveau") {
    return fault_at(Link::kernel_driver, "kernel_driver_nouveau", true,
                    "The NVIDIA GPU runs under nouveau, which NVIDIA's OpenCL cannot use.", bound,
                    install_nvidia_module(setting));
  }
  return maker == Family::nvidia ? version_fault(evidence) : std::nullopt;
}

}  // namespace gpucheck::doctor
