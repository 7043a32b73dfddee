// Weighs the faults against what the user asked for.

#include <algorithm>

#include "gpucheck/doctor/doctor.hpp"
#include "rules.hpp"

namespace gpucheck::doctor {
namespace {

// The part of the filter that no working device meets.
devices::DeviceFilter unmet_part(const Evidence& evidence, const devices::DeviceFilter& filter) {
  std::vector<Device> working = evidence.devices;
  std::erase_if(working, [&](const Device& device) {
    const auto trial = evidence.trials.find(device.id);
    return trial != evidence.trials.end() && trial->second.result.status != Outcome::pass;
  });
  devices::DeviceFilter unmet = filter;
  std::erase_if(unmet.selectors, [&](const devices::Selector& selector) {
    return devices::select(working, {{selector}, filter.platform, filter.device}, {})
        .missing.empty();
  });
  // With no device at all, an id or an index is not what is wrong.
  if (evidence.devices.empty() && !unmet.has(DeviceType::gpu) && !unmet.has(DeviceType::cpu))
    return {{devices::AllDevices()}};
  return unmet;
}

bool would_meet(const Evidence& evidence, const Walk& walk, const devices::DeviceFilter& unmet) {
  if (walk.device != nullptr) return !devices::select({walk.device, 1}, unmet, {}).targets.empty();
  if (unmet.has(devices::AllDevices())) return true;
  if (walk.hidden != nullptr) return unmet.has(walk.hidden->type);
  if (walk.gpu != nullptr) return unmet.has(DeviceType::gpu);
  // A stale file is no reason for a missing GPU where the bus plainly has none.
  const bool has_run =
      walk.fault->link > Link::library || (walk.driver->alone && walk.driver->alone->failure);
  const bool may_be_gpu = has_run || !evidence.host.sees_pci_bus || !evidence.gpus.empty() ||
                          !evidence.platform_gpus.empty() ||
                          walk.driver->vendor == DriverVendor::mali;
  if (walk.driver->vendor == DriverVendor::other)
    return (unmet.has(DeviceType::gpu) && may_be_gpu) || unmet.has(DeviceType::cpu);
  return walk.driver->vendor == DriverVendor::pocl ? unmet.has(DeviceType::cpu)
                                                   : unmet.has(DeviceType::gpu) && may_be_gpu;
}

Status status_for(const Walk& walk) {
  if (walk.fault->finding.code == Code::gpu_lost) return Status::driver_failure;
  if (walk.device != nullptr)
    return walk.fault->link == Link::result ? Status::wrong_result : Status::driver_failure;
  const devices::Probe* alone =
      walk.driver != nullptr && walk.driver->alone ? &*walk.driver->alone : nullptr;
  if (alone == nullptr || walk.driver->icd_state != IcdState::registered) return Status::no_device;
  const auto& platforms = alone->inventory.platforms;
  const bool gave_error =
      std::ranges::any_of(platforms, [](const Platform& one) { return one.error.has_value(); });
  return alone->failure || gave_error ? Status::driver_failure : Status::no_device;
}

// For a filter that no GPU, device or driver here could meet.
std::vector<Finding> nothing_to_fix(const Evidence& evidence, const devices::DeviceFilter& unmet) {
  if (!evidence.loader && evidence.discovery_faults.empty())
    return {loader_fault(evidence).finding};
  if (!unmet.is_narrowed() && (unmet.has(DeviceType::gpu) || unmet.has(devices::AllDevices())))
    return {hardware_absent(evidence).finding};
  if (!unmet.is_narrowed() && unmet.has(DeviceType::cpu))
    return {driver_absent(evidence, DriverVendor::pocl, nullptr).finding};
  return devices::select(evidence.devices, unmet, {}).missing;
}

// Drivers that fail only in company, unless a walk has found what they trip over.
void add_discovery_faults(const Evidence& evidence, bool is_met, Diagnosis& diagnosis) {
  const auto is_cause = [](const Finding& finding) {
    return !finding.device &&
           (finding.code == Code::icd_not_a_file || finding.code == Code::variable_breaks_driver);
  };
  if (std::ranges::any_of(diagnosis.findings, is_cause)) return;
  for (Finding finding : evidence.discovery_faults) {
    finding.severity = is_met ? Severity::warning : Severity::error;
    if (!is_met) diagnosis.status = std::max(diagnosis.status, Status::driver_failure);
    add_merged(diagnosis.findings, finding);
  }
}

}  // namespace

void add_merged(std::vector<Finding>& findings, const Finding& finding) {
  const auto same = std::ranges::find_if(findings, [&](const Finding& other) {
    return other.code == finding.code && other.cause == finding.cause && other.fix == finding.fix;
  });
  if (same == findings.end()) return findings.push_back(finding);
  same->severity = std::min(same->severity, finding.severity);
}

Diagnosis diagnose(const Evidence& evidence, const devices::DeviceFilter& filter) {
  const devices::DeviceFilter unmet = unmet_part(evidence, filter);
  const bool is_met = unmet.selectors.empty();
  Diagnosis diagnosis{is_met ? Status::pass : Status::no_device};
  bool is_explained = is_met;
  for (const Walk& walk : walk_all(evidence)) {
    const bool is_loss =
        walk.fault && walk.fault->finding.code == Code::gpu_lost && filter.wants_every_gpu() &&
        !devices::has_all_assigned_gpus(evidence.host.environment, evidence.devices);
    const bool matters = is_loss || (walk.fault && would_meet(evidence, walk, unmet));
    // A spare driver that nobody asked for is not worth a word.
    const bool is_spare = walk.gpu == nullptr && walk.device == nullptr &&
                          walk.driver->icd_state >= IcdState::misnamed_file &&
                          walk.driver->icd_state != IcdState::in_ignored_variable;
    if (is_spare && !matters) continue;
    diagnosis.chains.push_back(chain_of(evidence, walk));
    if (!walk.fault) continue;
    Finding finding = walk.fault->finding;
    finding.severity =
        matters || walk.fault->link == Link::result ? Severity::error : Severity::warning;
    add_merged(diagnosis.findings, finding);
    if (matters) diagnosis.status = std::max(diagnosis.status, status_for(walk));
    is_explained = is_explained || matters;
  }
  add_discovery_faults(evidence, is_met, diagnosis);
  if (!is_explained) {
    for (const Finding& finding : nothing_to_fix(evidence, unmet))
      add_merged(diagnosis.findings, finding);
  }
  if (evidence.loader) {
    for (const Finding& finding : warnings(evidence)) add_merged(diagnosis.findings, finding);
  }
  std::ranges::stable_sort(diagnosis.findings, [](const Finding& one, const Finding& other) {
    return std::pair(one.severity, one.certainty) < std::pair(other.severity, other.certainty);
  });
  return diagnosis;
}

}  // namespace gpucheck::doctor
