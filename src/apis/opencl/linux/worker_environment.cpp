#include "../icd_registry.hpp"

#include "gpucheck/os/system.hpp"

namespace gpucheck::apis::opencl {

os::EnvironmentChanges worker_environment(const os::Environment& environment) {
  os::EnvironmentChanges changes;
  if (os::value_of(environment, "PATH").empty()) changes["PATH"] = kStandardPath;
  if (environment.contains("POCL_CACHE_DIR")) return changes;

  const std::string home = os::value_of(environment, "HOME");
  std::string cache = os::value_of(environment, "XDG_CACHE_HOME");
  if (cache.empty() && !home.empty()) cache = home + "/.cache";
  // With neither, PoCL would share /tmp/pocl with whichever user came first.
  if (cache.empty() || !os::could_write_in(cache + "/pocl/kcache")) {
    if (const auto own = os::private_directory("gpucheck-pocl")) changes["POCL_CACHE_DIR"] = *own;
  }
  return changes;
}

}  // namespace gpucheck::apis::opencl
