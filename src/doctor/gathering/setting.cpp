#include <algorithm>

#include "gathering.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "gpucheck/os/system.hpp"

namespace gpucheck::doctor {
namespace {

// "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.178.04  Release Build ..."
std::optional<std::string> version_in(std::string_view text) {
  for (const std::string& word : split(text.substr(0, text.find('\n')), " ")) {
    if (contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos)
      return word;
  }
  return std::nullopt;
}

}  // namespace

Distribution distribution_of(std::string_view os_release) {
  const std::string names = os::field_of(os_release, "ID", '=').value_or("") + ' ' +
                            os::field_of(os_release, "ID_LIKE", '=').value_or("");
  for (const std::string& name : split(names, " ")) {
    if (name == "ubuntu") return Distribution::ubuntu;
    if (name == "debian") return Distribution::debian;
    if (name == "fedora") return Distribution::fedora;
    if (name == "arch") return Distribution::arch;
  }
  return Distribution::other;
}

Setting read_setting(const std::filesystem::path& sysroot) {
  const auto text = [&](const char* path) { return os::read_if_possible(sysroot / path); };
  Setting setting{
      .is_root = os::is_root(), .user = os::user_name(), .environment = os::environment()};
  const auto release = text("etc/os-release");
  setting.distribution =
      distribution_of(release ? *release : os::read_if_possible("/etc/os-release").value_or(""));
  setting.in_flatpak = text(".flatpak-info").has_value();
  setting.in_container = text(".dockerenv") || text("run/.containerenv") ||
                         setting.environment.contains("KUBERNETES_SERVICE_HOST") ||
                         setting.environment.contains("APPTAINER_CONTAINER");
  setting.in_wsl =
      contains(lower_case(text("proc/sys/kernel/osrelease").value_or("")), "microsoft");
  const auto options = split(text("proc/cmdline").value_or(""), " \n");
  setting.has_nomodeset = std::count(options.begin(), options.end(), "nomodeset") > 0;
  // Four bytes of attributes, then the value.
  setting.has_secure_boot =
      text("sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")
          .value_or("")
          .ends_with('\1');
  setting.sees_pci_bus = !os::entries_of(sysroot / "sys/bus/pci/devices").empty();
  setting.nvidia_module_version = version_in(text("proc/driver/nvidia/version").value_or(""));
  return setting;
}

}  // namespace gpucheck::doctor
