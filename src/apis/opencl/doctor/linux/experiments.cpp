// Which changes to the environment are worth a probe.

#include <algorithm>
#include <array>

#include "../vendors.hpp"
#include "gpucheck/apis/probe.hpp"
#include "gpucheck/doctor/gather.hpp"
#include "gpucheck/hardware/soc.hpp"
#include "gpucheck/model/text.hpp"
#include "rules.hpp"

namespace gpucheck::doctor::opencl {
namespace {

// Variables that hide devices, or keep a driver from loading.
constexpr std::array kSuspects = {
    "CUDA_VISIBLE_DEVICES",     "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
    "HSA_OVERRIDE_GFX_VERSION", "ZE_AFFINITY_MASK",     "NEOReadDebugKeys",
    "RUSTICL_ENABLE",           "RUSTICL_DEVICE_TYPE",  "POCL_DEVICES",
    "POCL_CACHE_DIR",           "OPENCL_LAYERS"};

bool has_driver(const Evidence& evidence, DriverVendor vendor) {
  return std::ranges::any_of(evidence.drivers, [&](const Driver& driver) {
    return driver.vendor == vendor && driver.icd_state == IcdState::registered;
  });
}

const char* rusticl_name(const os::PciGpu& gpu) {
  if (gpu.vendor_id == hardware::kAmdId) return "radeonsi";
  return gpu.vendor_id == hardware::kIntelId ? "iris" : "nouveau";
}

// One value for all the cards, which keeps what is enabled already.
os::EnvironmentChanges rusticl_fix(const Evidence& evidence) {
  auto names = split(os::value_of(evidence.host.environment, "RUSTICL_ENABLE"), ",");
  const std::size_t enabled = names.size();
  const auto enable = [&](std::string_view name) {
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  };
  for (const os::PciGpu& gpu : evidence.gpus) {
    if (can_drive(DriverVendor::mesa, gpu)) enable(rusticl_name(gpu));
  }
  for (const os::PlatformGpu& gpu : evidence.platform_gpus) {
    if (const auto known = hardware::find_soc_gpu(gpu.driver);
        known && !known->rusticl_name.empty())
      enable(known->rusticl_name);
  }
  if (evidence.gpus.empty() && evidence.platform_gpus.empty())
    enable("panfrost");  // a sandbox may hide sysfs
  if (names.size() == enabled) return {};
  return {{"RUSTICL_ENABLE", joined(names, ",")}};
}

}  // namespace

std::vector<os::EnvironmentChanges> fix_experiments(const Evidence& evidence) {
  std::vector<os::EnvironmentChanges> fixes;
  const auto add = [&](const os::EnvironmentChanges& fix) {
    if (!fix.empty() && std::ranges::count(fixes, fix) == 0) fixes.push_back(fix);
  };

  if (!evidence.loader->is_ocl_icd && evidence.registry.redirect &&
      evidence.registry.directory_exists && !evidence.registry.directory.ends_with('/')) {
    add({{"OCL_ICD_VENDORS", evidence.registry.directory + '/'}});
  }
  os::EnvironmentChanges all_filters;
  for (const char* name : kSuspects) {
    if (!evidence.host.environment.contains(name)) continue;
    add({{name, std::nullopt}});
    all_filters[name] = std::nullopt;
  }
  if (has_driver(evidence, DriverVendor::mesa)) add(rusticl_fix(evidence));
  // Only ROCm 5 and older read this variable, so it is advised only if the experiment succeeds.
  const auto is_before_vega = [](const os::PciGpu& gpu) {
    return gpu.generation() == hardware::Generation::amd_before_vega;
  };
  if (has_driver(evidence, DriverVendor::amd) && std::ranges::any_of(evidence.gpus, is_before_vega))
    add({{"ROC_ENABLE_PRE_VEGA", "1"}});
  // Intel's runtime 24.05 misjudges the address space on Linux 6.8.
  if (has_driver(evidence, DriverVendor::intel)) {
    add({{"NEOReadDebugKeys", "1"}, {"OverrideGpuAddressSpace", "48"}});
  }
  add(all_filters);  // two of them can hide the same device
  // These come last: they can replace the loader itself, which would fix almost anything.
  for (const char* name : {"LD_PRELOAD", "LD_LIBRARY_PATH"}) {
    if (evidence.host.environment.contains(name)) add({{name, std::nullopt}});
  }
  return fixes;
}

std::vector<os::EnvironmentChanges> dependency_experiments(const Evidence& evidence) {
  const os::Environment& environment = evidence.host.environment;
  std::vector<os::EnvironmentChanges> warnings;
  if (evidence.loader->reads_filenames && environment.contains("OCL_ICD_FILENAMES")) {
    warnings.push_back({{"OCL_ICD_FILENAMES", std::nullopt}});
  }
  if (icd::worker_environment(environment).contains("POCL_CACHE_DIR")) {
    warnings.push_back({{"POCL_CACHE_DIR", std::nullopt}});
  }
  return warnings;
}

std::vector<os::EnvironmentChanges> kernel_experiments(const os::Environment& environment) {
  auto changes = each_unset(
      environment, {"HSA_OVERRIDE_GFX_VERSION", "OPENCL_LAYERS", "LD_PRELOAD", "LD_LIBRARY_PATH"});
  const std::string path = os::value_of(environment, "PATH");
  if (!path.empty() && (':' + path + ':').find(":/usr/bin:") == std::string::npos)
    changes.insert(changes.begin(), {{"PATH", path + ':' + icd::kStandardPath}});
  return changes;
}

}  // namespace gpucheck::doctor::opencl
