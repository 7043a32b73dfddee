// Weighs the faults against what the user asked for.

#include <algorithm>

#include "../families.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "walk.hpp"

namespace gpucheck::doctor {
namespace {

// The part of the wish that no working device meets.
devices::Wish unmet_part(const Evidence& evidence, const devices::Wish& wish) {
  std::vector<Device> working = evidence.devices;
  std::erase_if(working, [&](const Device& device) {
    const auto trial = evidence.trials.find(device.id);
    return trial != evidence.trials.end() && trial->second.result.status != Outcome::pass;
  });
  devices::Wish unmet = wish;
  std::erase_if(unmet.names, [&](const std::string& name) {
    return devices::select(working, {{name}, wish.platform, wish.device}, {}).missing.empty();
  });
  // With no device at all, an id or an index is not what is wrong.
  if (evidence.devices.empty() && !unmet.has("gpu") && !unmet.has("cpu")) return {{"all"}};
  return unmet;
}

bool would_meet(const Evidence& evidence, const Walk& walk, const devices::Wish& unmet) {
  if (walk.device != nullptr) return !devices::select({walk.device, 1}, unmet, {}).targets.empty();
  if (unmet.has("all")) return true;
  if (walk.hidden != nullptr) return unmet.has(name_of(walk.hidden->type));
  if (walk.gpu != nullptr) return unmet.has("gpu");
  // A stale file is no reason for a missing GPU where the bus plainly has none.
  const bool has_run =
      walk.fault->link > Link::library || (walk.driver->alone && walk.driver->alone->failure);
  const bool may_be_gpu = has_run || !evidence.setting.sees_pci_bus || !evidence.gpus.empty() ||
                          walk.driver->family == Family::mali;
  if (walk.driver->family == Family::other)
    return (unmet.has("gpu") && may_be_gpu) || unmet.has("cpu");
  return walk.driver->family == Family::pocl ? unmet.has("cpu") : unmet.has("gpu") && may_be_gpu;
}

Status status_for(const Walk& walk) {
  if (walk.device != nullptr)
    return walk.fault->link == Link::result ? Status::wrong_result : Status::driver_failure;
  const devices::Probe* alone =
      walk.driver != nullptr && walk.driver->alone ? &*walk.driver->alone : nullptr;
  if (alone == nullptr || walk.driver->standing != Standing::registered) return Status::no_device;
  const auto& platforms = alone->inventory.platforms;
  const bool gave_error = std::any_of(platforms.begin(), platforms.end(),
                                      [](const Platform& one) { return one.error; });
  return alone->failure || gave_error ? Status::driver_failure : Status::no_device;
}

// For a wish that no GPU, device or driver here could meet.
std::vector<Finding> nothing_to_mend(const Evidence& evidence, const devices::Wish& unmet) {
  if (!evidence.loader && evidence.discovery_faults.empty())
    return {loader_fault(evidence).finding};
  if (!unmet.is_narrowed() && (unmet.has("gpu") || unmet.has("all")))
    return {hardware_absent(evidence).finding};
  if (!unmet.is_narrowed() && unmet.has("cpu"))
    return {driver_absent(evidence, Family::pocl, nullptr).finding};
  return devices::select(evidence.devices, unmet, {}).missing;
}

// Several cards with one cause make one finding.
void add_once(std::vector<Finding>& findings, const Finding& finding) {
  const auto same = std::find_if(findings.begin(), findings.end(), [&](const Finding& other) {
    return other.code == finding.code && other.cause == finding.cause && other.fix == finding.fix;
  });
  if (same == findings.end()) return findings.push_back(finding);
  same->severity = std::min(same->severity, finding.severity);
}

// Drivers that fail only in company, unless a walk has found what they trip over.
void add_discovery_faults(const Evidence& evidence, bool is_met, Diagnosis& diagnosis) {
  const auto is_cause = [](const Finding& finding) {
    return !finding.device &&
           (finding.code == "icd_not_a_file" || finding.code == "variable_breaks_driver");
  };
  if (std::any_of(diagnosis.findings.begin(), diagnosis.findings.end(), is_cause)) return;
  for (Finding finding : evidence.discovery_faults) {
    finding.severity = is_met ? Severity::warning : Severity::error;
    if (!is_met) diagnosis.status = std::max(diagnosis.status, Status::driver_failure);
    add_once(diagnosis.findings, finding);
  }
}

}  // namespace

Diagnosis diagnose(const Evidence& evidence, const devices::Wish& wish) {
  const devices::Wish unmet = unmet_part(evidence, wish);
  const bool is_met = unmet.names.empty();
  Diagnosis diagnosis{is_met ? Status::pass : Status::no_device};
  bool is_explained = is_met;
  for (const Walk& walk : walk_all(evidence)) {
    const bool matters = walk.fault && would_meet(evidence, walk, unmet);
    // A spare driver that nobody asked for is not worth a word.
    const bool is_spare = walk.gpu == nullptr && walk.device == nullptr &&
                          walk.driver->standing >= Standing::misnamed_file &&
                          walk.driver->standing != Standing::in_ignored_variable;
    if (is_spare && !matters) continue;
    diagnosis.chains.push_back(chain_of(evidence, walk));
    if (!walk.fault) continue;
    Finding finding = walk.fault->finding;
    finding.severity =
        matters || walk.fault->link == Link::result ? Severity::error : Severity::warning;
    add_once(diagnosis.findings, finding);
    if (matters) diagnosis.status = std::max(diagnosis.status, status_for(walk));
    is_explained = is_explained || matters;
  }
  add_discovery_faults(evidence, is_met, diagnosis);
  if (!is_explained) {
    for (const Finding& finding : nothing_to_mend(evidence, unmet))
      add_once(diagnosis.findings, finding);
  }
  if (evidence.loader) {
    for (const Finding& finding : frailties(evidence)) add_once(diagnosis.findings, finding);
  }
  std::stable_sort(diagnosis.findings.begin(), diagnosis.findings.end(),
                   [](const Finding& one, const Finding& other) {
                     return std::pair(one.severity, one.certainty) <
                            std::pair(other.severity, other.certainty);
                   });
  return diagnosis;
}

}  // namespace gpucheck::doctor
