#pragma once

// What only Windows has.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace gpucheck::os {

/// C:\Windows\System32.
std::filesystem::path system_directory();

/// Whether this process runs under Remote Desktop.
bool is_remote_session();

/// The names in a key of HKEY_LOCAL_MACHINE, each with its number if it is a DWORD.
std::vector<std::pair<std::string, std::optional<std::uint32_t>>> registry_values(
    const std::string& key);

/// The install directory of this user's Microsoft Store package of this family.
std::optional<std::filesystem::path> package_directory(const std::string& family);

/// The name of each process's file, by id.
std::map<int, std::string> process_names();

/// The DLLs that a program or DLL imports and that cannot be found. The search covers its own
/// directory, the system directories, PATH, and `working_directory` if that is given. Workers do
/// not search the working directory.
std::vector<std::string> missing_imports(const std::filesystem::path& file,
                                         const std::filesystem::path& working_directory = {});

}  // namespace gpucheck::os
