#include "../rules.hpp"
#include "gpucheck/doctor/linux/advice.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/conventions.hpp"
#include "gpucheck/os/files.hpp"

namespace gpucheck::doctor::cuda {
namespace {

// The folders that hold the libcuda of the installed driver.
std::vector<std::string> cuda_driver_folders(const HostEnvironment& host,
                                             const std::filesystem::path& sysroot) {
  std::vector<std::string> folders;
  for (const char* pattern : {"usr/lib/*-linux-gnu", "usr/lib*", "usr/local/nvidia/lib*",
                              "usr/lib/*/nvidia/current", "usr/lib/wsl/lib"}) {
    for (const std::filesystem::path library :
         os::paths_matching(sysroot / pattern / os::conventions().cuda_library)) {
      std::error_code error;
      const auto version = apis::nvidia_version_of({.path = canonical(library, error)});
      const auto& module = host.nvidia_module_version;
      if (!error && !os::is_for_another_processor(library) && (!module || version == module))
        folders.push_back(library.parent_path());
    }
  }
  return folders;
}

}  // namespace

std::vector<os::EnvironmentChanges> library_experiments(const Evidence& evidence,
                                                        const std::filesystem::path& sysroot) {
  const os::Environment& environment = evidence.host.environment;
  std::vector<os::EnvironmentChanges> changes;
  const std::string loaded = evidence.probe.loader.value_or(os::LoadResult()).path;
  const auto holds_loaded = [&](const std::filesystem::path& folder) {
    std::error_code error;
    return equivalent(folder / os::conventions().cuda_library, loaded, error);
  };
  auto folders = split(os::value_of(environment, "LD_LIBRARY_PATH"), ":");
  if (std::erase_if(folders, holds_loaded) > 0) changes.push_back(library_path_of(folders));
  if (environment.contains("LD_PRELOAD")) changes.push_back({{"LD_PRELOAD", std::nullopt}});
  for (const std::string& folder : cuda_driver_folders(evidence.host, sysroot)) {
    if (holds_loaded(folder)) continue;
    folders.insert(folders.begin(), folder);
    changes.push_back(library_path_of(folders));
    break;
  }
  return changes;
}

}  // namespace gpucheck::doctor::cuda
