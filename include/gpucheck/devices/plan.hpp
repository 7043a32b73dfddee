#pragma once

#include <span>
#include <vector>

#include "gpucheck/devices/selection.hpp"
#include "gpucheck/model/card.hpp"

namespace gpucheck::devices {

/// What runs where.
struct Plan {
  /// What the report lists: each card under the API that runs it, every device of an API that was
  /// asked for, and the host.
  std::vector<Device> devices;
  /// The requested devices among those, and the ones that run for comparison.
  std::vector<Target> targets;
  /// The targets' cards under their other APIs, for a short checked run.
  std::vector<Target> smoke_tests;
  std::vector<Finding> missing;  ///< one for each selector that matches nothing
};

/// `devices` are all that discovery found, with the host. It is a pure function.
Plan plan(std::span<const Card> cards, std::span<const Device> devices, const DeviceFilter& filter,
          Baseline baseline);

/// Whether one of the card's devices is a requested target.
bool is_requested(const Card& card, const Plan& plan);

/// Whether this device is a requested target.
bool is_requested(DeviceId id, std::span<const Target> targets);

/// Sets `same_as` on each device whose card an earlier platform or API already lists.
void mark_repeated_cards(std::vector<Device>& devices);

}  // namespace gpucheck::devices
