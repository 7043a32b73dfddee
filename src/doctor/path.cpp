// Turns a walk into a path: what to say of each link that holds, and what kind of fault ends it.

#include <algorithm>
#include <initializer_list>

#include "gpucheck/devices/cards.hpp"
#include "gpucheck/doctor/diagnoser.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::doctor {
namespace {

std::optional<std::string> kernel_driver_text(const Evidence& evidence, const os::PciGpu& gpu) {
  if (const os::Adapter* adapter = adapter_of(evidence, gpu))
    return adapter->service + ' ' + adapter->driver_version.value_or("(version unknown)");
  if (gpu.driver != "nvidia") return gpu.driver;
  return "nvidia " + evidence.host.nvidia_module_version.value_or("(version unknown)");
}

std::optional<std::string> open_nodes_text(const Evidence& evidence, const Walk& walk) {
  std::vector<std::string> needed;
  if (walk.gpu != nullptr) {
    needed = nodes_needed(*walk.gpu);
  } else if (walk.device != nullptr && walk.device->type == DeviceType::gpu) {
    needed = nodes_needed(vendor_of(*walk.device), evidence.host);
  }
  std::vector<std::string> open;
  for (const NodeAccess& node : evidence.nodes) {
    if (node.error == 0 && std::ranges::count(needed, node.path) > 0) open.push_back(node.path);
  }
  return open.empty() ? std::nullopt : std::optional(joined(open, ", "));
}

// Nothing for a link that does not apply, or that was not seen to hold.
std::optional<std::string> detail_of(const Evidence& evidence, const Walk& walk, Link link,
                                     const DescribeLink& describe) {
  if (link == Link::kernel_driver)
    return walk.gpu != nullptr ? kernel_driver_text(evidence, *walk.gpu) : std::nullopt;
  if (link == Link::device_nodes) return open_nodes_text(evidence, walk);
  if (link < Link::device) return describe(link);
  if (walk.device == nullptr) return std::nullopt;
  if (link == Link::device) return to_string(walk.device->id);
  if (!evidence.smoke_tests.contains(walk.device->id)) return std::nullopt;
  return link == Link::result ? "matches the reference" : "";
}

// Cards of one model with one fault of the machine make one finding, whichever API met it. So do
// all the cards with one fault of one API.
std::string default_subject(const Evidence& evidence, const Walk& walk, const std::string& driver) {
  if (walk.gpu == nullptr) return fmt::format("{} {}", evidence.api.name(), driver);
  if (walk.fault->link <= Link::device_nodes) return devices::name_of(*walk.gpu);
  if (walk.fault->link == Link::loader) return std::string(evidence.api.name());
  return fmt::format("{} {}", evidence.api.name(), devices::name_of(*walk.gpu));
}

}  // namespace

Obstacle obstacle_of(const Fault& fault) {
  using enum Code;
  const auto is_one_of = [&](std::initializer_list<Code> codes) {
    return std::ranges::any_of(codes, [&](Code code) { return fault.finding.code == code; });
  };
  if (is_one_of({container_lacks_device}) && is_compute_node(fault.finding.subject))
    return Obstacle::refused;
  if (is_one_of({container_lacks_device, node_blocked, sandbox_hides_device,
                 kernel_driver_passthrough}) ||
      (is_one_of({variable_hides_device}) &&
       std::ranges::any_of(split(fault.finding.subject, " "), devices::is_visibility_variable)))
    return Obstacle::withheld;
  if (fault.link == Link::loader || fault.link == Link::registration ||
      is_one_of({kernel_driver_nouveau, wsl_unsupported, variable_needed, gpu_needs_older_driver,
                 driver_not_installed, container_lacks_driver, library_missing, library_misplaced,
                 library_dependency_missing, library_unreadable, library_wrong_architecture,
                 library_not_a_driver}))
    return Obstacle::not_set_up;
  const bool has_failed = (fault.link >= Link::library && fault.link <= Link::initialisation) ||
                          fault.link >= Link::context ||
                          is_one_of({gpu_lost, kernel_driver_mismatch, node_failed, adapter_problem,
                                     driver_crashed, driver_exited, driver_hung, driver_error});
  return has_failed ? Obstacle::failed : Obstacle::refused;
}

Path path_of(const Evidence& evidence, const Walk& walk, const std::string& subject,
             const DescribeLink& describe) {
  Path path{{.subject = subject, .api = evidence.api}};
  Chain& chain = path.chain;
  if (walk.device != nullptr) {
    chain.subject = walk.device->name;
    chain.pci_address = walk.device->pci_address;
    chain.device = walk.device->id;
  } else if (walk.gpu != nullptr) {
    chain.subject = devices::name_of(*walk.gpu);
  }
  if (walk.gpu != nullptr) chain.pci_address = walk.gpu->address;

  const int last = static_cast<int>(walk.fault ? walk.fault->link : Link::result);
  for (int step = 0; step <= last; ++step) {
    const auto link = static_cast<Link>(step);
    if (walk.fault && step == last) {
      chain.links.push_back({link, false, walk.fault->finding.cause});
    } else if (const auto detail = detail_of(evidence, walk, link, describe)) {
      chain.links.push_back({link, true, *detail});
    }
  }
  if (!walk.fault) return path;
  chain.finding = walk.fault->finding.code;
  path.fault = walk.fault->finding;
  path.obstacle = obstacle_of(*walk.fault);
  if (walk.device == nullptr && path.fault->subject.empty())
    path.fault->subject = default_subject(evidence, walk, subject);
  return path;
}

}  // namespace gpucheck::doctor
