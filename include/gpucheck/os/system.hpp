#pragma once

// Facts about the machine, and about the user that this process runs as.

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

bool is_virtual_machine(const std::filesystem::path& sysroot);

std::optional<std::uint64_t> physical_memory_bytes();

/// The CPUs that this process's affinity mask allows.
unsigned usable_cpus();

/// The seconds that this process's threads have spent running, and runnable but waiting for a core.
/// Both are 0 if the kernel does not report them.
struct CoreTimes {
  double running = 0;
  double waiting = 0;
};

CoreTimes core_times();

/// The value of the first line that reads "key <separator> value", without quotes.
std::optional<std::string> field_of(std::string_view text, std::string_view key, char separator);

bool is_root();

/// Nothing for a user id that the user database does not know, as in many containers.
std::optional<std::string> user_name();

/// Whether this process may open the file, which a cgroup can forbid. The file is not opened.
bool may_read_and_write(const std::filesystem::path& file);

/// Whether the directory exists and can be written to, or could be made.
bool could_write_in(std::filesystem::path directory);

/// A temporary directory that is private to this user. It is created if necessary.
std::optional<std::filesystem::path> private_directory(const std::string& name);

}  // namespace gpucheck::os
