#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::devices {

/// One value of --device.
struct AllDevices {
  bool operator==(const AllDevices&) const = default;
};
using Selector = std::variant<AllDevices, DeviceType, DeviceId>;

/// From "gpu", "cpu", "all", "host" or an id.
std::optional<Selector> parse_selector(std::string_view text);

/// The value of --api.
enum class ApiChoice { opencl, cuda, all };

/// The devices that the user asked for.
struct DeviceFilter {
  std::vector<Selector> selectors;
  std::optional<unsigned> platform;
  std::optional<unsigned> device;
  bool is_default = true;        ///< the selectors are the command's own
  std::optional<ApiChoice> api;  ///< whose devices a kind stands for; by default OpenCL's

  /// The user had a say in it.
  [[nodiscard]] bool is_chosen() const { return !is_default || is_narrowed(); }
  [[nodiscard]] bool is_narrowed() const { return platform || device; }
  /// Whether it asks for any device of this API.
  [[nodiscard]] bool uses(Api one) const;
  /// What it asks of this API alone.
  [[nodiscard]] DeviceFilter part_for(Api one) const;
  [[nodiscard]] bool needs_driver() const;
  [[nodiscard]] bool needs_every_driver() const { return has(AllDevices()) && !platform; }
  [[nodiscard]] bool may_be_gpu() const;
  [[nodiscard]] bool wants_every_gpu() const {
    return (has(AllDevices()) || has(DeviceType::gpu)) && !is_narrowed();
  }
  [[nodiscard]] bool has(const Selector& selector) const;
};

/// What runs beside them, for the speedup and the cross check.
enum class Baseline { none, host, every_cpu };

struct Target {
  Device device;
  bool requested = true;               ///< false if it runs only for comparison
  os::EnvironmentChanges environment;  ///< for its worker
  std::optional<unsigned> group_size;  ///< on a GPU, instead of the tuned one
  bool is_held_to_opencl = false;      ///< even where CUDA would load the card more fully
};

Target target_for(const Device& device, const DeviceFilter& filter, bool requested);

inline bool is_gpu(const Target& target) { return target.device.type == DeviceType::gpu; }
inline bool is_host(const Target& target) { return target.device.type == DeviceType::host; }
/// One that was asked for.
inline bool is_nvidia_gpu(const Target& target) {
  return target.requested && is_gpu(target) &&
         contains(target.device.vendor.value_or(""), "NVIDIA");
}

struct Selection {
  std::vector<Target> targets;   ///< empty unless at least one is requested
  std::vector<Finding> missing;  ///< one for each selector that matches nothing
};

/// `available` includes the host.
Selection select(std::span<const Device> available, const DeviceFilter& filter, Baseline baseline);

/// Whether a scheduler's variable names the GPUs of this job, and that many were found.
bool has_all_assigned_gpus(const os::Environment& environment, std::span<const Device> found);

/// Leaves one target for each piece of hardware, for work that runs on all at once: a card counts
/// under the first platform that shows it, and the host gives way to an OpenCL CPU device unless
/// it was named. Adds a note for each card left out.
void keep_distinct(std::vector<Target>& targets, const DeviceFilter& filter,
                   std::vector<Finding>& notes);

}  // namespace gpucheck::devices
