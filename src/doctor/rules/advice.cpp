#include "advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../families.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::doctor {
namespace {

const char* sudo(const Setting& setting) { return setting.is_root ? "" : "sudo "; }

}  // namespace

Package loader_package() {
  return {"ocl-icd-libopencl1", "ocl-icd-libopencl1", "ocl-icd", "ocl-icd",
          "an OpenCL ICD loader (ocl-icd)"};
}

Package driver_package(Family family, const Setting& setting) {
  switch (family) {
    case Family::nvidia: {
      // Ubuntu's package must match the kernel module's series.
      const std::string version = setting.nvidia_module_version.value_or("");
      return {"nvidia-opencl-icd",
              version.empty() ? "" : "libnvidia-compute-" + version.substr(0, version.find('.')),
              "xorg-x11-drv-nvidia-cuda", "opencl-nvidia", "the OpenCL part of NVIDIA's driver"};
    }
    case Family::amd:
      return {"mesa-opencl-icd", "mesa-opencl-icd", "rocm-opencl", "rocm-opencl-runtime",
              "ROCm's OpenCL runtime, or Mesa's (rusticl)"};
    case Family::intel:
      return {"intel-opencl-icd", "intel-opencl-icd", "intel-compute-runtime",
              "intel-compute-runtime", "Intel's compute runtime"};
    case Family::mesa:
      return {"mesa-opencl-icd", "mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa",
              "Mesa's OpenCL driver (rusticl)"};
    case Family::pocl:
      return {"pocl-opencl-icd", "pocl-opencl-icd", "pocl", "pocl", "PoCL"};
    case Family::mali:
      return {.description = "libmali from the board's vendor"};
    case Family::other:
      break;
  }
  return {.description = "this driver from its vendor"};
}

std::string as_root(const Setting& setting, std::string_view command) {
  return fmt::format("$ {}{}", sudo(setting), command);
}

std::string install(const Setting& setting, const Package& package, bool anew) {
  const auto with = [&](const char* manager, const std::string& name) {
    return name.empty() ? fmt::format("Install {}.", package.description)
                        : as_root(setting, fmt::format("{} {}", manager, name));
  };
  const char* const apt = anew ? "apt install --reinstall" : "apt install";
  switch (setting.distribution) {
    case Distribution::debian:
      return with(apt, package.debian);
    case Distribution::ubuntu:
      return with(apt, package.ubuntu);
    case Distribution::fedora:
      // Each of dnf's two commands does nothing where the other is needed.
      return with("dnf install", package.fedora) +
             (anew && !package.fedora.empty()
                  ? "\nOr, if it is installed:\n" + with("dnf reinstall", package.fedora)
                  : "");
    case Distribution::arch:
      return with("pacman -S", package.arch);
    case Distribution::other:
      break;
  }
  return with("", "");
}

std::string find_provider(const Setting& setting, std::string_view file) {
  std::string lead = fmt::format("Install the package that holds {}.", printable(file));
  switch (setting.distribution) {
    case Distribution::debian:
    case Distribution::ubuntu:
      return fmt::format("{} This names it:\n$ apt-file search {}", lead, shell_word(file));
    case Distribution::fedora:
      return fmt::format("{} This names it:\n$ dnf provides {}", lead,
                         shell_word("*/" + std::string(file)));
    case Distribution::arch:
      return fmt::format("{} This names it:\n$ pacman -F {}", lead, shell_word(file));
    case Distribution::other:
      break;
  }
  return lead;
}

std::string write_line(const Setting& setting, const std::string& file, const std::string& line) {
  return fmt::format("$ echo {} | {}tee {}", shell_word(line), sudo(setting), shell_word(file));
}

std::string usual_icd_file(const Evidence& evidence, const std::string& directory,
                           const Driver& driver) {
  std::string name = lower_case(maker_of(driver.family));
  if (driver.family == Family::other) {
    name = std::filesystem::path(driver.library).filename();
    name = name.substr(0, name.find('.'));
  }
  if (driver.family == Family::mesa) name = "rusticl";
  if (contains(driver.library, "legacy1")) name += "_legacy1";
  const auto& files = evidence.registry.files;
  for (int number = 1;; ++number) {
    std::string path = std::filesystem::path(directory) /
                       (number == 1 ? name + ".icd" : fmt::format("{}-{}.icd", name, number));
    if (std::none_of(files.begin(), files.end(),
                     [&](const devices::VendorFile& file) { return file.path == path; }))
      return path;
  }
}

std::string change_environment(const os::EnvironmentChanges& changes) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : changes) {
    lines.push_back(value ? fmt::format("$ export {}={}", name, shell_word(*value))
                          : "$ unset " + name);
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace gpucheck::doctor
