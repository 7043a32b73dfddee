#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpucheck::os {

std::optional<std::string> hostname();

/// Now, in ISO 8601.
std::string utc_time();

/// "Debian GNU/Linux 12 (bookworm), Linux 6.1.0 x86_64".
std::optional<std::string> os_name();

/// The processor's model, from proc/cpuinfo under `sysroot`.
std::optional<std::string> cpu_name(const std::filesystem::path& sysroot);

std::optional<std::uint64_t> physical_memory_bytes();

/// The CPUs that this process's affinity mask allows.
unsigned usable_cpus();

/// The seconds that this process's threads have run, and have been ready to but had no core.
/// Both stay 0 where the kernel does not tell.
struct CoreTimes {
  double running = 0;
  double waiting = 0;
};

CoreTimes core_times();

/// The value of the first line that reads "key <separator> value", without quotes.
std::optional<std::string> field_of(std::string_view text, std::string_view key, char separator);

}  // namespace gpucheck::os
