#include "gpucheck/os/system.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <thread>

#include "gpucheck/hardware/arm_cores.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"

namespace gpucheck::os {
namespace {

// On Arm, cpuinfo has only numeric ids for each core, and a chip may mix kinds of core.
std::optional<std::string> arm_core_names(const std::string& cpuinfo) {
  std::vector<std::string> names;
  unsigned implementer = 0;
  const auto number = [](const std::string& text) {
    return static_cast<unsigned>(std::strtoul(text.c_str(), nullptr, 16));
  };
  for (const std::string& line : split(cpuinfo, "\n")) {
    if (!line.starts_with("CPU ")) continue;
    if (const auto value = field_of(line, "CPU implementer", ':')) implementer = number(*value);
    if (const auto part = field_of(line, "CPU part", ':')) {
      const std::string name = hardware::arm_core_name(implementer, number(*part));
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names.empty() ? std::nullopt : std::optional(joined(names, " + "));
}

}  // namespace

std::optional<std::string> hostname() {
  utsname names{};
  if (::uname(&names) != 0) return std::nullopt;
  return printable(names.nodename);
}

std::optional<std::string> os_name() {
  utsname names{};
  if (::uname(&names) != 0) return std::nullopt;
  const std::string kernel = fmt::format("{} {} {}", names.sysname, names.release, names.machine);
  const auto distribution =
      field_of(read_if_possible("/etc/os-release").value_or(""), "PRETTY_NAME", '=');
  return printable(distribution ? *distribution + ", " + kernel : kernel);
}

std::optional<std::string> cpu_name(const std::filesystem::path& sysroot) {
  const std::string cpuinfo = read_if_possible(sysroot / "proc/cpuinfo").value_or("");
  if (auto cores = arm_core_names(cpuinfo)) return cores;
  for (const char* key : {"model name", "cpu"}) {  // x86, POWER
    if (const auto name = field_of(cpuinfo, key, ':')) return printable(*name);
  }
  return std::nullopt;
}

bool is_virtual_machine(const std::filesystem::path& sysroot) {
  // The first processor's flags are enough, and those of all would be slow to get.
  std::ifstream cpuinfo(sysroot / "proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line) && !line.empty();) {
    if (line.starts_with("flags") && contains(line, " hypervisor")) return true;
  }
  return false;
}

std::optional<std::uint64_t> physical_memory_bytes() {
  const long pages = ::sysconf(_SC_PHYS_PAGES);
  if (pages <= 0) return std::nullopt;
  return static_cast<std::uint64_t>(pages) * ::sysconf(_SC_PAGESIZE);
}

unsigned usable_cpus() {
  std::array<cpu_set_t, 8> mask{};  // one set holds only 1,024 CPUs
  if (::sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    return std::max(1U, std::thread::hardware_concurrency());
  }
  return CPU_COUNT_S(sizeof mask, mask.data());
}

CoreTimes core_times() {
  CoreTimes times;
  for (const auto& thread : entries_of("/proc/self/task")) {
    std::istringstream nanoseconds(read_if_possible(thread / "schedstat").value_or(""));
    double running = 0;
    double waiting = 0;
    nanoseconds >> running >> waiting;
    times.running += running * 1e-9;
    times.waiting += waiting * 1e-9;
  }
  return times;
}

}  // namespace gpucheck::os
