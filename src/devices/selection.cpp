#include "gpucheck/devices/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpucheck::devices {
namespace {

bool names_opencl_device(const Wish& wish, std::string_view name, const Device& device) {
  const auto index = parse_device_id(device.id);
  if (!index || wish.platform.value_or(index->platform) != index->platform ||
      wish.device.value_or(index->device) != index->device) {
    return false;
  }
  return name == "all" || name == name_of(device.type) || parse_device_id(name) == index;
}

Finding nothing_named(const Wish& wish, std::string_view name, std::span<const Device> available) {
  Finding finding;
  std::vector<std::string> ids;
  for (const Device& device : available) ids.push_back(device.id);
  const bool is_id = parse_device_id(name).has_value();
  const char* const kind = name == "gpu" ? "GPU" : name == "cpu" ? "OpenCL CPU device" : "device";
  if (is_id || wish.is_narrowed()) {
    std::string wanted = is_id ? fmt::format("device {}", name) : kind;
    if (wish.device) wanted += fmt::format(" with index {}", *wish.device);
    if (wish.platform) wanted += fmt::format(" on platform {}", *wish.platform);
    finding.code = "unknown_device";
    finding.cause = fmt::format("There is no {}; the ids are {}.", wanted, fmt::join(ids, ", "));
    for (const Device& device : available) {
      finding.evidence.push_back(
          fmt::format("{} is {} ({})", device.id, device.name, name_of(device.type)));
    }
  } else if (name == "all") {
    finding.code = "no_opencl_device";
    finding.cause = "No OpenCL device was found.";
  } else {
    finding.code = name == "gpu" ? "no_gpu" : "no_cpu_device";
    finding.cause = fmt::format("No {} was found.", kind);
  }
  return finding;
}

}  // namespace

bool Wish::needs_opencl() const {
  return std::any_of(names.begin(), names.end(), [](const auto& name) { return name != kHostId; });
}

bool Wish::may_be_gpu() const {
  return std::any_of(names.begin(), names.end(),
                     [](const auto& name) { return name != kHostId && name != "cpu"; });
}

bool Wish::has(std::string_view name) const {
  return std::find(names.begin(), names.end(), name) != names.end();
}

Selection select(std::span<const Device> available, const Wish& wish, Baseline baseline) {
  Selection selection;
  for (const std::string& name : wish.names) {
    if (name == kHostId || (name == "all" && wish.has(kHostId))) continue;
    if (std::none_of(available.begin(), available.end(), [&](const Device& device) {
          return names_opencl_device(wish, name, device);
        })) {
      selection.missing.push_back(nothing_named(wish, name, available));
    }
  }

  bool any_requested = wish.has(kHostId);
  for (const Device& device : available) {
    if (device.type == DeviceType::host) {
      if (!wish.has(kHostId) && baseline == Baseline::none) continue;
      const bool by_all = wish.has("all") && !wish.is_narrowed();
      selection.targets.push_back({device, wish.has(kHostId) || by_all});
    } else if (std::any_of(wish.names.begin(), wish.names.end(), [&](const std::string& name) {
                 return names_opencl_device(wish, name, device);
               })) {
      selection.targets.push_back({device, true});
      any_requested = true;
    } else if (device.type == DeviceType::cpu && baseline == Baseline::every_cpu) {
      selection.targets.push_back({device, false});
    }
  }
  if (!any_requested) selection.targets.clear();
  return selection;
}

void keep_distinct(std::vector<Target>& targets, const Wish& wish, std::vector<Finding>& notes) {
  const bool has_cpu = std::any_of(targets.begin(), targets.end(), [](const Target& target) {
    return target.requested && target.device.type == DeviceType::cpu;
  });
  std::vector<Target> distinct;
  for (Target& target : targets) {
    const Device& device = target.device;
    if (device.type == DeviceType::host && has_cpu && !wish.has(kHostId)) target.requested = false;
    const auto twin = std::find_if(distinct.begin(), distinct.end(), [&](const Target& other) {
      return other.device.same_as.value_or(other.device.id) == device.same_as;
    });
    if (twin == distinct.end()) {
      distinct.push_back(target);
    } else {
      notes.push_back({.code = "same_card",
                       .severity = Severity::note,
                       .cause = fmt::format("{} was left out: it is the same card as {}.",
                                            device.id, twin->device.id),
                       .device = device.id});
    }
  }
  targets = std::move(distinct);
}

}  // namespace gpucheck::devices
