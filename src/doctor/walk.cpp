#include "rules.hpp"

#include <algorithm>

#include "vendors.hpp"

namespace gpucheck::doctor {
namespace {

bool is_explained(const std::vector<Walk>& walks, const Walk& walk) {
  return std::ranges::any_of(walks, [&](const Walk& earlier) {
    if (!earlier.fault) return false;
    if (walk.hidden != nullptr && earlier.hidden != nullptr)
      return is_among(*walk.hidden, {earlier.hidden, 1});
    return earlier.driver == walk.driver ||
           earlier.fault->finding.cause == walk.fault->finding.cause;
  });
}

}  // namespace

const Device* revealed_by(const devices::Probe& probe, const Evidence& evidence,
                          const Wanted& wanted) {
  for (const Device& device : probe.inventory.devices) {
    if (wanted(device) && !is_among(device, evidence.devices)) return &device;
  }
  return nullptr;
}

bool find_environment_fix(const Evidence& evidence, const Wanted& wanted, Walk& walk) {
  for (const devices::Probe& experiment : evidence.experiments) {
    if (const Device* shown = revealed_by(experiment, evidence, wanted)) {
      walk.hidden = shown;
      walk.fault = fixed_by(evidence, experiment.request.changes, *shown, Link::device);
      return true;
    }
  }
  return false;
}

std::vector<Walk> walk_all(const Evidence& evidence) {
  std::vector<Walk> walks;
  for (const Device& device : evidence.devices) {
    Walk walk{nullptr, driver_of(device, evidence), &device};
    for (const os::PciGpu& gpu : evidence.gpus) {
      if (is_card(device, gpu)) walk.gpu = &gpu;
    }
    if (const auto trial = evidence.trials.find(device.id); trial != evidence.trials.end()) {
      walk.fault = execution_fault(evidence, device, trial->second);
    }
    walks.push_back(walk);
  }
  for (const os::PciGpu& gpu : evidence.gpus) {
    if (is_unlisted(gpu, evidence)) walks.push_back(walk_gpu(evidence, gpu));
  }
  // Blank files last: a library that would fill one explains it better.
  for (const bool blank : {false, true}) {
    for (const Driver& driver : evidence.drivers) {
      if (driver.library.empty() != blank) continue;
      if (const auto walk = walk_driver(evidence, driver); walk && !is_explained(walks, *walk))
        walks.push_back(*walk);
    }
  }
  return walks;
}

}  // namespace gpucheck::doctor
