#pragma once

// What a card's driver says of its condition.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/device.hpp"

namespace gpucheck {

/// A fault lasts until the card is reset or replaced.
enum class HealthStatus { healthy, unknown, warning, fault };

std::string_view name_of(HealthStatus status);

/// The one signal that `compare` holds to the other cards'.
inline constexpr const char* kActiveNvlinks = "nvlinks_active";

struct HealthSignal {
  std::string name;
  HealthStatus status = HealthStatus::unknown;
  std::optional<double> value;     ///< the latest
  std::optional<double> increase;  ///< from before the load to after it
  std::string detail;              ///< what the value means, or why there is none
  std::optional<std::string> action;

  [[nodiscard]] bool is_bad() const { return status >= HealthStatus::warning; }
};

struct CardHealth {
  std::optional<std::string> pci_address;
  std::string name;
  std::optional<DeviceId> device;
  std::vector<HealthSignal> signals;

  /// Its address, or else its id or its name.
  [[nodiscard]] std::string label() const {
    return pci_address.value_or(device ? to_string(*device) : name);
  }
};

}  // namespace gpucheck
