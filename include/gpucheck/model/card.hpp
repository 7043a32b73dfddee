#pragma once

// A card is the hardware. It has a device under each API that reaches it.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/result.hpp"

namespace gpucheck {

/// How one API did on one card.
struct ApiStatus {
  Api api = kPlatformApi;
  std::optional<std::string> pci_address;
  /// Nothing if the API shows no device for the card and has not failed: it is not set up, or the
  /// card is hidden from it. `skipped` if it shows a device on which nothing was run.
  std::optional<Outcome> status;
  std::optional<std::string> cause;  ///< why the API failed or shows no device, where that is known
  std::optional<std::string> name;   ///< the card's
  std::optional<DeviceId> device;    ///< the card's id under this API; `devices` may not list it
  std::optional<std::string> version;  ///< of the API, as Device::api_version
  /// False for a card that the command does not answer for: it was not asked for, or is withheld.
  bool required = true;
};

/// Why it is no failure that no API reaches a card.
enum class Exemption {
  hidden,          ///< by a visibility variable
  withheld,        ///< by a container or a scheduler
  beside_mig,      ///< a process that has a MIG instance is not shown the other cards
  passed_through,  ///< it is bound for a virtual machine
  display_only,    ///< it is too old for any current compute driver
  integrated       ///< and the machine has a discrete card for compute
};

struct Card {
  std::string name;
  Vendor vendor = Vendor::other;
  std::optional<std::string> pci_address;
  /// Empty if no API reaches it. One platform shows several where the card is partitioned.
  std::vector<Device> devices;
  std::vector<ApiStatus> apis;  ///< one for each API that was tried

  // Only discovery knows these. They are not saved.
  bool is_on_bus = false;
  bool has_nvidia_driver = false;
  std::optional<Exemption> exemption;
  /// The visibility variable that hides it, if a driver ignored that and its device was left out.
  std::optional<std::string> left_out_for;

  /// Its first device under this API, or null.
  [[nodiscard]] const Device* device(Api api) const;
  [[nodiscard]] bool has_device(DeviceId id) const;
  /// Whether the API and platform of `id`, which stand for one driver, also list this card.
  [[nodiscard]] bool has_device_on_platform_of(DeviceId id) const;
  /// "NVIDIA H200 at 0000:03:00.0".
  [[nodiscard]] std::string label() const;
};

/// The card that has this device, or null.
const Card* card_of(DeviceId id, std::span<const Card> cards);

/// The cards that the GPUs among these devices stand for, in the order of their first devices.
std::vector<Card> group_into_cards(std::span<const Device> devices);

}  // namespace gpucheck
