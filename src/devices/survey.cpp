#include "gpucheck/devices/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/access.hpp"
#include "gpucheck/os/instruction_set.hpp"
#include "gpucheck/os/system.hpp"

namespace gpucheck::devices {
namespace {

bool same_card(const Device& one, const Device& other) {
  // Within a platform, one address can hold several devices: partitions of a card.
  if (parse_device_id(one.id)->platform == parse_device_id(other.id)->platform) return false;
  if (one.pci_address && other.pci_address) return one.pci_address == other.pci_address;
  return one.uuid && one.uuid == other.uuid;
}

void add_by_detour(opencl::Inventory& inventory, const Probe& probe) {
  const auto offset = static_cast<unsigned>(inventory.platforms.size());
  for (Platform platform : probe.inventory.platforms) {
    platform.index += offset;
    inventory.platforms.push_back(platform);
  }
  for (Device device : probe.inventory.devices) {
    const DeviceIndex own = parse_device_id(device.id).value();
    device.id = device_id({own.platform + offset, own.device});
    device.detour = {*probe.request.library, own};
    inventory.devices.push_back(device);
  }
}

// For drivers that fail together although none fails alone.
Finding blame_company(const Survey& survey) {
  Finding finding = worker::finding_for(*survey.together.failure, "OpenCL");
  for (const VendorFile& file : survey.registry.files) {
    if (file.state != VendorFile::State::special || !file.path.ends_with(".icd")) continue;
    finding.evidence.push_back(printable(file.path) + " is not a regular file");
    finding.fix = "$ gpucheck doctor";
    return finding;
  }
  if (survey.alone.size() < 2) return finding;
  finding.code = "driver_conflict";
  finding.cause += " Each driver loads when it is alone, so gpucheck uses them one by one.";
  finding.fix = "Other programs load them all at once: remove the one that you need least.";
  for (const Registration& entry : survey.registry.entries) {
    finding.evidence.push_back(printable(entry.origin + " names " + entry.library));
  }
  return finding;
}

void carry_on_with_healthy_drivers(Survey& survey) {
  // A layer is loaded with each of them, so none has been tried truly alone.
  if (os::environment_variable("OPENCL_LAYERS") &&
      std::all_of(survey.alone.begin(), survey.alone.end(),
                  [](const Probe& probe) { return probe.failure.has_value(); })) {
    survey.faults.push_back(
        worker::finding_for(*survey.together.failure, "OpenCL, with OPENCL_LAYERS set,"));
    return;
  }
  std::set<std::string> used;
  for (std::size_t i = 0; i < survey.alone.size(); ++i) {
    const Probe& probe = survey.alone[i];
    if (!used.insert(probe.library ? probe.library->path : *probe.request.library).second) continue;
    if (probe.failure) {
      survey.faults.push_back(
          blame_driver(probe, survey.registry.entries[i].origin, os::is_root()));
    } else {
      add_by_detour(survey.inventory, probe);
    }
  }
  if (survey.faults.empty()) survey.faults.push_back(blame_company(survey));
}

}  // namespace

Survey survey(worker::Supervisor& supervisor, bool with_properties) {
  supervisor.begin("Looking for devices");
  Survey found;
  Probes probes(supervisor);
  const Probe& together = probes.start({.with_properties = with_properties});
  // A slow driver is not yet a hung one, so the drivers are tried alone while it is waited for.
  const bool is_prompt = probes.wait(together, 0.25) && !together.failure;
  // On a slow disk, even the loader takes its time.
  for (double share = 0.3; !together.loader && !probes.wait(together, share);) share += 0.05;
  if (together.loader && together.loader->has_symbol) {
    found.loader = read_loader(together.loader->path);
    found.registry = read_registry(*found.loader, os::environment());
  }
  std::vector<const Probe*> alone;
  if (!is_prompt) {
    for (const Registration& entry : found.registry.entries) {
      alone.push_back(&probes.start({entry.library, {}, with_properties}));
    }
    probes.wait(together);
  }

  found.together = together;
  found.inventory = together.inventory;
  if (together.failure) {
    for (const Probe* probe : alone) {
      probes.wait(*probe);
      found.alone.push_back(*probe);
    }
    carry_on_with_healthy_drivers(found);
  }
  for (const Platform& platform : found.inventory.platforms) {
    if (!platform.error) continue;
    found.faults.push_back(
        {.code = "driver_error",
         .cause = fmt::format("{} cannot list its devices: {}.", platform.name, *platform.error)});
  }
  mark_repeated_cards(found.inventory.devices);
  return found;
}

Finding blame_driver(const Probe& probe, const std::string& origin, bool is_root) {
  Finding finding =
      worker::finding_for(*probe.failure, "The driver " + printable(*probe.request.library));
  finding.evidence.insert(finding.evidence.begin(), "it fails with no other driver loaded");
  finding.fix =
      "Update or reinstall it. Until then it takes every OpenCL program down; to stop that, ";
  if (is_file(origin)) {
    *finding.fix += fmt::format("set it aside:\n$ {}mv {} {}", is_root ? "" : "sudo ",
                                shell_word(origin), shell_word(origin + ".disabled"));
  } else {
    *finding.fix += fmt::format("take it out of {}.", origin);
  }
  return finding;
}

Device host_device(const std::filesystem::path& sysroot) {
  return {.id = std::string(kHostId),
          .name = os::cpu_name(sysroot).value_or("unnamed processor"),
          .type = DeviceType::host,
          .compute_units = os::usable_cpus(),
          .memory_bytes = os::physical_memory_bytes(),
          .driver_version = std::string(os::name_of(os::best_instruction_set()))};
}

void mark_repeated_cards(std::vector<Device>& devices) {
  for (auto later = devices.begin(); later != devices.end(); ++later) {
    const auto first = std::find_if(
        devices.begin(), later, [&](const Device& device) { return same_card(device, *later); });
    if (first != later) later->same_as = first->same_as.value_or(first->id);
  }
}

}  // namespace gpucheck::devices
