#include "../gather.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/conventions.hpp"

namespace gpucheck::doctor {
namespace {

os::EnvironmentChanges library_path_of(const std::vector<std::string>& folders) {
  return {
      {"LD_LIBRARY_PATH", folders.empty() ? std::nullopt : std::optional(joined(folders, ":"))}};
}

}  // namespace

std::vector<os::EnvironmentChanges> cuda_library_experiments(const Evidence& evidence,
                                                             const std::filesystem::path& sysroot) {
  const os::Environment& environment = evidence.host.environment;
  std::vector<os::EnvironmentChanges> changes;
  const std::string loaded = evidence.cuda->loader.value_or(os::LoadResult()).path;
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

}  // namespace gpucheck::doctor
