#include "gpucheck/devices/cards.hpp"

#include <algorithm>
#include <array>

#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/hardware/soc.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/system.hpp"

namespace gpucheck::devices {
namespace {

struct VisibilityVariable {
  const char* name;
  Vendor vendor;
  bool has_neutral_values = false;  // it hides nothing if it is empty or "default"
};

constexpr std::array<VisibilityVariable, 4> kVisibilityVariables = {
    {{"CUDA_VISIBLE_DEVICES", Vendor::nvidia},
     {"ROCR_VISIBLE_DEVICES", Vendor::amd},
     {"GPU_DEVICE_ORDINAL", Vendor::amd},
     {"ZE_AFFINITY_MASK", Vendor::intel, true}}};

struct Visibility {
  std::ptrdiff_t count = 0;  // how many of the vendor's GPUs it leaves visible
  const char* variable = nullptr;
};

// Uses the most restrictive of this vendor's variables. Empty if none of them is set.
std::optional<Visibility> visibility_of(const os::Environment& environment, Vendor vendor) {
  // A driver stops reading the list at the first entry that is no index and no UUID, such as -1.
  const auto ends_list = [](const std::string& entry) {
    const std::string_view id = trimmed(entry);
    const bool is_index = !id.empty() && id[0] >= '0' && id[0] <= '9';
    return !is_index && !id.starts_with("GPU-") && !id.starts_with("MIG-");
  };
  std::optional<Visibility> narrowest;
  for (const auto& [name, its_vendor, has_neutral_values] : kVisibilityVariables) {
    if (its_vendor != vendor || !environment.contains(name)) continue;
    const std::string& value = environment.at(name);
    if (has_neutral_values && (value.empty() || value == "default")) continue;
    const std::vector<std::string> entries = split(value, ",");
    const std::ptrdiff_t count = std::ranges::find_if(entries, ends_list) - entries.begin();
    if (!narrowest || count < narrowest->count) narrowest = {count, name};
  }
  return narrowest;
}

// A card on the bus, or a card that only a driver shows.
struct Slot {
  Card card;
  const os::PciGpu* gpu = nullptr;
};

// A driver that gives no address is matched by name, or else by vendor. Integrated GPUs are taken
// first, because a discrete card must not pass for tested when its device may be another's.
Slot* slot_for(const Card& shown, std::vector<Slot>& slots) {
  const Device& device = shown.devices.front();
  const auto first_where = [&](const auto& fits) -> Slot* {
    const auto found = std::ranges::find_if(
        slots, [&](const Slot& slot) { return slot.gpu != nullptr && fits(slot); });
    return found != slots.end() ? &*found : nullptr;
  };
  if (shown.pci_address) {
    if (Slot* exact =
            first_where([&](const Slot& slot) { return slot.gpu->address == shown.pci_address; }))
      return exact;
    return first_where([&](const Slot& slot) { return may_be_at(device, slot.gpu->address); });
  }
  const auto is_free = [&](const Slot& slot) {
    return !slot.gpu->is_passed_through() && !slot.card.has_device_on_platform_of(device.id);
  };
  const auto may_be = [&](const Slot& slot) {
    return is_free(slot) && slot.card.vendor == shown.vendor;
  };
  Slot* slot =
      first_where([&](const Slot& one) { return is_free(one) && one.gpu->name == shown.name; });
  if (slot == nullptr)
    slot = first_where([&](const Slot& one) { return may_be(one) && one.gpu->is_integrated(); });
  return slot != nullptr ? slot : first_where(may_be);
}

std::vector<Slot> fill_slots(const Hardware& hardware, std::span<const Device> devices) {
  std::vector<Slot> slots;
  for (const os::PciGpu& gpu : hardware.gpus) {
    if (!gpu.can_compute()) continue;
    slots.push_back({{.name = name_of(gpu),
                      .vendor = gpu.vendor(),
                      .pci_address = gpu.address,
                      .is_on_bus = true,
                      .has_nvidia_driver = gpu.has_nvidia_driver()},
                     &gpu});
  }
  for (const Card& shown : group_into_cards(devices)) {
    Slot* const slot = slot_for(shown, slots);
    if (slot == nullptr) {
      slots.push_back({shown});
      continue;
    }
    if (slot->card.devices.empty()) slot->card.name = shown.name;
    std::ranges::copy(shown.devices, std::back_inserter(slot->card.devices));
  }
  return slots;
}

// The GPUs of WSL, sandboxes and single-board computers are on no bus.
void add_cards_off_the_bus(const Hardware& hardware, std::vector<Slot>& slots) {
  const auto is_nvidia = [](const Slot& slot) { return slot.card.vendor == Vendor::nvidia; };
  // Beside a GPU that the bus does show, NVIDIA's device nodes are only left over.
  const bool has_gpu_on_bus = std::ranges::any_of(hardware.gpus, &os::PciGpu::can_compute);
  if (hardware.has_nvidia_gpu && !has_gpu_on_bus && std::ranges::none_of(slots, is_nvidia))
    slots.push_back({{.name = "NVIDIA GPU", .vendor = Vendor::nvidia}});
  if (!slots.empty()) return;
  for (const os::PlatformGpu& gpu : hardware.platform_gpus) {
    if (hardware::find_soc_gpu(gpu.driver)) return slots.push_back({{.name = gpu.driver + " GPU"}});
  }
}

bool is_fallback(const Device& device) {
  return apis::info_of(device.id.api).policy == apis::Policy::fallback;
}

// A card that a variable hides may belong to another job. A fallback API may ignore the variables,
// and so does any driver that shows more cards than they name, such as Mesa's.
void drop_devices_of_hidden_cards(Vendor vendor, Visibility visibility, std::vector<Slot>& slots) {
  const std::ptrdiff_t visible = visibility.count;
  std::vector<Card*> cards;
  for (Slot& slot : slots) {
    if (slot.card.vendor == vendor) cards.push_back(&slot.card);
  }
  if (std::cmp_less_equal(cards.size(), visible)) return;
  const auto obeys_variables = [&](const Device& device) {
    const auto shown_by_its_driver = std::ranges::count_if(
        cards, [&](const Card* card) { return card->has_device_on_platform_of(device.id); });
    return !is_fallback(device) && shown_by_its_driver <= visible;
  };
  std::vector<Card*> others;
  std::ranges::copy_if(cards, std::back_inserter(others), [&](const Card* card) {
    return std::ranges::none_of(card->devices, obeys_variables);
  });
  const bool has_found_visible = std::cmp_greater_equal(cards.size() - others.size(), visible);
  for (Card* card : others) {
    if (card->devices.empty() ||
        (!has_found_visible && !std::ranges::all_of(card->devices, is_fallback)))
      continue;
    card->devices.clear();
    card->left_out_for = visibility.variable;
  }
}

std::ptrdiff_t count_shown(Vendor vendor, std::span<const Card> cards) {
  return std::ranges::count_if(
      cards, [&](const Card& card) { return card.vendor == vendor && !card.devices.empty(); });
}

bool shows_all_visible(Vendor vendor, std::span<const Card> cards,
                       const os::Environment& environment) {
  const auto visible = visibility_of(environment, vendor);
  return visible && count_shown(vendor, cards) >= visible->count;
}

bool has_mig_instance(const Card& card) {
  return std::ranges::any_of(card.devices,
                             [](const Device& device) { return contains(device.name, " MIG "); });
}

// For a card with no device. find_cards() exempts integrated GPUs afterwards, because that depends
// on the other cards' exemptions.
std::optional<Exemption> exemption_of(const Slot& slot, const Hardware& hardware,
                                      std::span<const Card> cards) {
  const Card& card = slot.card;
  if (slot.gpu != nullptr && slot.gpu->is_passed_through()) return Exemption::passed_through;
  // The variables count only the cards that have a kernel driver.
  if ((slot.gpu == nullptr || slot.gpu->driver) &&
      shows_all_visible(card.vendor, cards, hardware.environment))
    return Exemption::hidden;
  if (slot.gpu == nullptr) return std::nullopt;
  const os::NvidiaNodes& nodes = hardware.nvidia_nodes;
  if (card.has_nvidia_driver
          ? nodes.are_restricted &&
                std::cmp_less_equal(nodes.granted, count_shown(card.vendor, cards))
          : hardware.withheld.contains(slot.gpu->address))
    return Exemption::withheld;
  if (card.has_nvidia_driver && std::ranges::any_of(cards, has_mig_instance))
    return Exemption::beside_mig;
  return hardware::is_too_old_to_compute(slot.gpu->generation())
             ? std::optional(Exemption::display_only)
             : std::nullopt;
}

}  // namespace

Hardware read_hardware(const std::filesystem::path& sysroot) {
  Hardware hardware{.gpus = os::pci_gpus(sysroot),
                    .platform_gpus = os::platform_gpus(sysroot),
                    .has_nvidia_gpu = os::has_nvidia_gpu(sysroot),
                    .environment = os::environment(),
                    .nvidia_nodes = os::nvidia_nodes(sysroot)};
  for (const os::PciGpu& gpu : hardware.gpus) {
    if (os::is_render_node_withheld(sysroot, gpu)) hardware.withheld.insert(gpu.address);
  }
  return hardware;
}

bool has_gpu_of(Vendor vendor, const std::filesystem::path& sysroot) {
  if (vendor == Vendor::nvidia) return os::has_nvidia_gpu(sysroot);
  return std::ranges::any_of(os::pci_gpus(sysroot), [&](const os::PciGpu& gpu) {
    return gpu.vendor() == vendor && !gpu.is_passed_through();
  });
}

std::vector<Card> find_cards(const Hardware& hardware, std::span<const Device> devices) {
  std::vector<Slot> slots = fill_slots(hardware, devices);
  add_cards_off_the_bus(hardware, slots);
  for (const Vendor vendor : {Vendor::nvidia, Vendor::amd, Vendor::intel}) {
    if (const auto visible = visibility_of(hardware.environment, vendor))
      drop_devices_of_hidden_cards(vendor, *visible, slots);
  }
  std::vector<Card> cards;
  for (const Slot& slot : slots) cards.push_back(slot.card);
  const auto is_integrated = [](const Slot& slot) {
    return slot.gpu != nullptr && slot.gpu->is_integrated();
  };
  bool has_discrete = false;
  for (std::size_t i = 0; i < cards.size(); ++i) {
    if (cards[i].devices.empty()) cards[i].exemption = exemption_of(slots[i], hardware, cards);
    has_discrete = has_discrete || (!cards[i].exemption && !is_integrated(slots[i]));
  }
  for (std::size_t i = 0; i < cards.size(); ++i) {
    if (has_discrete && is_integrated(slots[i]) && cards[i].devices.empty() && !cards[i].exemption)
      cards[i].exemption = Exemption::integrated;
  }
  std::stable_partition(cards.begin(), cards.end(),
                        [](const Card& card) { return !card.devices.empty(); });
  return cards;
}

bool is_reached(const Card& card) {
  return std::ranges::any_of(card.devices, [](const Device& device) {
    return apis::info_of(device.id.api).can_run(device);
  });
}

std::string name_of(const os::PciGpu& gpu) {
  return gpu.name.value_or(
      fmt::format("{} GPU {:04x}:{:04x}", name_of(gpu.vendor()), gpu.vendor_id, gpu.device_id));
}

bool is_visibility_variable(std::string_view name) {
  return std::ranges::any_of(kVisibilityVariables,
                             [&](const VisibilityVariable& one) { return name == one.name; });
}

bool is_hidden(const std::string& pci_address, std::span<const Card> cards,
               const os::Environment& environment) {
  const auto card = std::ranges::find(cards, pci_address, &Card::pci_address);
  // Only NVIDIA's sensors know of cards that the bus does not show.
  return card != cards.end() ? card->exemption == Exemption::hidden
                             : shows_all_visible(Vendor::nvidia, cards, environment);
}

}  // namespace gpucheck::devices
