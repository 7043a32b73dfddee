#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/finding.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::devices {

/// The devices that the user asked for.
struct Wish {
  std::vector<std::string> names;  ///< "gpu", "cpu", "all", "host" or an id
  std::optional<unsigned> platform;
  std::optional<unsigned> device;

  [[nodiscard]] bool is_narrowed() const { return platform || device; }
  [[nodiscard]] bool needs_opencl() const;
  [[nodiscard]] bool needs_every_driver() const { return has("all") && !platform; }
  [[nodiscard]] bool may_be_gpu() const;
  [[nodiscard]] bool has(std::string_view name) const;
};

/// What runs beside them, for the speedup and the cross check.
enum class Baseline { none, host, every_cpu };

struct Target {
  Device device;
  bool requested = true;               ///< false if it runs only for comparison
  os::EnvironmentChanges environment;  ///< for its worker
};

inline bool is_gpu(const Target& target) { return target.device.type == DeviceType::gpu; }
inline bool is_host(const Target& target) { return target.device.type == DeviceType::host; }

struct Selection {
  std::vector<Target> targets;   ///< empty unless at least one is requested
  std::vector<Finding> missing;  ///< one for each name that matches nothing
};

/// `available` includes the host.
Selection select(std::span<const Device> available, const Wish& wish, Baseline baseline);

/// Leaves one target for each piece of hardware, for work that runs on all at once: a card counts
/// under the first platform that shows it, and the host gives way to an OpenCL CPU device unless
/// it was named. Adds a note for each card left out.
void keep_distinct(std::vector<Target>& targets, const Wish& wish, std::vector<Finding>& notes);

}  // namespace gpucheck::devices
