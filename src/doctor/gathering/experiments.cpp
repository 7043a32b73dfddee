// Which changes to the environment are worth a probe.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "../families.hpp"
#include "gathering.hpp"
#include "gpucheck/devices/accommodations.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::doctor {
namespace {

// Variables that hide devices, or keep a driver from loading.
constexpr std::array kSuspects = {
    "CUDA_VISIBLE_DEVICES",     "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
    "HSA_OVERRIDE_GFX_VERSION", "ZE_AFFINITY_MASK",     "NEOReadDebugKeys",
    "RUSTICL_ENABLE",           "RUSTICL_DEVICE_TYPE",  "POCL_DEVICES",
    "POCL_CACHE_DIR",           "OPENCL_LAYERS",        "LD_PRELOAD",
    "LD_LIBRARY_PATH"};

bool has_driver(const Evidence& evidence, Family family) {
  return std::any_of(evidence.drivers.begin(), evidence.drivers.end(), [&](const Driver& driver) {
    return driver.family == family && driver.standing == Standing::registered;
  });
}

const char* rusticl_name(const os::PciGpu& gpu) {
  if (gpu.vendor_id == os::kAmdId) return "radeonsi";
  return gpu.vendor_id == os::kIntelId ? "iris" : "nouveau";
}

// One value for all the cards, which keeps what is enabled already.
os::EnvironmentChanges rusticl_cure(const Evidence& evidence) {
  auto names = split(os::value_of(evidence.setting.environment, "RUSTICL_ENABLE"), ",");
  const std::size_t enabled = names.size();
  const auto enable = [&](const char* name) {
    if (std::count(names.begin(), names.end(), name) == 0) names.emplace_back(name);
  };
  for (const os::PciGpu& gpu : evidence.gpus) {
    if (can_drive(Family::mesa, gpu)) enable(rusticl_name(gpu));
  }
  if (evidence.gpus.empty()) enable("panfrost");
  if (names.size() == enabled) return {};
  return {{"RUSTICL_ENABLE", fmt::to_string(fmt::join(names, ","))}};
}

}  // namespace

std::vector<os::EnvironmentChanges> possible_cures(const Evidence& evidence) {
  std::vector<os::EnvironmentChanges> cures;
  const auto add = [&](const os::EnvironmentChanges& cure) {
    if (!cure.empty() && std::count(cures.begin(), cures.end(), cure) == 0) cures.push_back(cure);
  };
  os::EnvironmentChanges all_filters;
  for (const std::string name : kSuspects) {
    if (!evidence.setting.environment.contains(name)) continue;
    add({{name, std::nullopt}});
    if (!name.starts_with("LD_")) all_filters[name] = std::nullopt;
  }
  add(all_filters);  // two of them can hide the same device

  if (!evidence.loader->is_ocl_icd && evidence.registry.redirect &&
      evidence.registry.directory_exists && !evidence.registry.directory.ends_with('/')) {
    add({{"OCL_ICD_VENDORS", evidence.registry.directory + '/'}});
  }
  if (has_driver(evidence, Family::mesa)) add(rusticl_cure(evidence));
  if (has_driver(evidence, Family::amd)) add({{"ROC_ENABLE_PRE_VEGA", "1"}});
  // Intel's runtime 24.05 misjudges the address space on Linux 6.8.
  if (has_driver(evidence, Family::intel)) {
    add({{"NEOReadDebugKeys", "1"}, {"OverrideGpuAddressSpace", "48"}});
  }
  return cures;
}

std::vector<os::EnvironmentChanges> possible_frailties(const Evidence& evidence) {
  const os::Environment& environment = evidence.setting.environment;
  std::vector<os::EnvironmentChanges> frailties;
  if (evidence.loader->reads_filenames && environment.contains("OCL_ICD_FILENAMES")) {
    frailties.push_back({{"OCL_ICD_FILENAMES", std::nullopt}});
  }
  if (devices::accommodations(environment).contains("POCL_CACHE_DIR")) {
    frailties.push_back({{"POCL_CACHE_DIR", std::nullopt}});
  }
  return frailties;
}

}  // namespace gpucheck::doctor
