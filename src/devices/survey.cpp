#include "gpucheck/devices/survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/opencl/discovery.hpp"
#include "gpucheck/os/instruction_set.hpp"
#include "gpucheck/os/system.hpp"
#include "gpucheck/worker/channel.hpp"
#include "gpucheck/worker/worker.hpp"

namespace gpucheck::opencl {
GPUCHECK_JSON_STRUCT(Inventory, loader_error, platforms, devices)
}

namespace gpucheck::devices {
namespace {

constexpr Seconds kSurveyPatience(10);

bool same_card(const Device& one, const Device& other) {
  // Within a platform, one address can hold several devices: partitions of a card.
  if (parse_device_id(one.id)->platform == parse_device_id(other.id)->platform) return false;
  if (one.pci_address && other.pci_address) return one.pci_address == other.pci_address;
  return one.uuid && one.uuid == other.uuid;
}

}  // namespace

void serve_survey(worker::Channel& channel) {
  channel.reply(opencl::take_inventory(channel.receive().body.get<bool>()));
}

void survey(worker::Supervisor& supervisor, bool with_properties, Report& report) {
  supervisor.begin("Looking for devices");
  opencl::Inventory inventory;
  try {
    worker::Worker surveyor(supervisor, kSurveyService);
    surveyor.send(with_properties);
    surveyor.receive(kSurveyPatience).body.get_to(inventory);
  } catch (const worker::Failed& failed) {
    report.findings.push_back(worker::finding_for(failed.failure(), "An OpenCL driver"));
    escalate(report, Status::driver_failure);
    return;
  }
  if (inventory.loader_error) {
    report.findings.push_back({.code = "loader_missing",
                               .severity = Severity::warning,
                               .cause = "The OpenCL loader, libOpenCL.so.1, cannot be opened.",
                               .evidence = {*inventory.loader_error},
                               .fix = "Install your distribution's OpenCL ICD loader (ocl-icd)."});
  }
  for (const Platform& platform : inventory.platforms) {
    if (!platform.error) continue;
    report.findings.push_back(
        {.code = "driver_error",
         .severity = Severity::warning,
         .cause = fmt::format("{} cannot list its devices: {}.", platform.name, *platform.error)});
  }
  mark_repeated_cards(inventory.devices);
  report.platforms = inventory.platforms;
  report.devices.insert(report.devices.begin(), inventory.devices.begin(), inventory.devices.end());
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
