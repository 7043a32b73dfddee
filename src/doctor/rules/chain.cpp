// What to say about each link that holds.

#include <fmt/format.h>

#include "../families.hpp"
#include "gpucheck/model/text.hpp"
#include "walk.hpp"

namespace gpucheck::doctor {
namespace {

std::string subject_of(const Walk& walk) {
  if (const Device* device = walk.device != nullptr ? walk.device : walk.hidden)
    return device->name;
  if (walk.gpu != nullptr) {
    return fmt::format("{} GPU {:04x}:{:04x}", maker_of(*family_of(*walk.gpu)), walk.gpu->vendor_id,
                       walk.gpu->device_id);
  }
  const Driver& driver = *walk.driver;
  return printable(std::filesystem::path(driver.library.empty() ? driver.origin : driver.library)
                       .filename()
                       .string());
}

std::optional<std::string> open_nodes_text(const Evidence& evidence, const Walk& walk) {
  const Family family = walk.driver != nullptr ? walk.driver->family : Family::other;
  const auto needed =
      walk.gpu != nullptr ? nodes_needed(*walk.gpu) : nodes_needed(family, evidence.setting);
  std::vector<std::string> open;
  for (const os::NodeAccess& node : evidence.nodes) {
    if (node.error == 0 && std::count(needed.begin(), needed.end(), node.path) > 0)
      open.push_back(node.path);
  }
  return open.empty() ? std::nullopt : std::optional(fmt::to_string(fmt::join(open, ", ")));
}

std::optional<std::string> loader_text(const Evidence& evidence) {
  if (!evidence.loader) return std::nullopt;
  const devices::Loader& loader = *evidence.loader;
  std::string text = loader.label();
  for (const auto& [variable, is_read] :
       {std::pair("OCL_ICD_FILENAMES", loader.reads_filenames),
        std::pair("OPENCL_VENDOR_PATH", loader.reads_vendor_path)}) {
    if (!is_read && evidence.setting.environment.contains(variable))
      text += fmt::format(", ignores {}", variable);
  }
  return text;
}

// Nothing for a link that does not apply, or that was not seen to hold.
std::optional<std::string> detail_of(const Evidence& evidence, const Walk& walk, Link link) {
  const Driver* driver = walk.driver;
  const devices::Probe* alone = driver != nullptr && driver->alone ? &*driver->alone : nullptr;
  const bool was_tried = walk.device != nullptr && evidence.trials.contains(walk.device->id);
  switch (link) {
    case Link::kernel_driver:
      if (walk.gpu == nullptr) return std::nullopt;
      if (walk.gpu->driver != "nvidia") return walk.gpu->driver;
      return "nvidia " + evidence.setting.nvidia_module_version.value_or("(version unknown)");
    case Link::device_nodes:
      return open_nodes_text(evidence, walk);
    case Link::loader:
      return loader_text(evidence);
    case Link::registration:
      if (driver == nullptr || driver->standing != Standing::registered) return std::nullopt;
      return printable(driver->origin);
    case Link::library:
      if (alone == nullptr || !alone->library || alone->library->path.empty()) return std::nullopt;
      return printable(alone->library->path);
    case Link::platform:
      if (walk.device != nullptr) return walk.device->platform;
      if (alone == nullptr || alone->inventory.platforms.empty()) return std::nullopt;
      return alone->inventory.platforms[0].name;
    case Link::device:
      return walk.device != nullptr ? std::optional(walk.device->id) : std::nullopt;
    case Link::context:
    case Link::build:
    case Link::launch:
      return was_tried ? std::optional("") : std::nullopt;
    case Link::result:
      return was_tried ? std::optional("matches the reference") : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

Chain chain_of(const Evidence& evidence, const Walk& walk) {
  Chain chain{subject_of(walk)};
  if (walk.gpu != nullptr) chain.pci_address = walk.gpu->address;
  if (walk.device != nullptr) chain.device = walk.device->id;
  for (int step = 0; step <= static_cast<int>(Link::result); ++step) {
    const auto link = static_cast<Link>(step);
    if (walk.fault && walk.fault->link == link) {
      chain.links.push_back({link, false, walk.fault->finding.cause});
      chain.finding = walk.fault->finding.code;
      break;
    }
    if (const auto detail = detail_of(evidence, walk, link))
      chain.links.push_back({link, true, *detail});
  }
  return chain;
}

}  // namespace gpucheck::doctor
