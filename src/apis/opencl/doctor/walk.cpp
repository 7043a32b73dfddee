#include <algorithm>
#include "rules.hpp"
#include "vendors.hpp"

namespace gpucheck::doctor::opencl {
namespace {

bool is_explained(const std::vector<Walk>& walks, const Walk& walk) {
  return std::ranges::any_of(walks, [&](const Walk& earlier) {
    if (!earlier.fault) return false;
    if (walk.hidden != nullptr && earlier.hidden != nullptr)
      return is_among(*walk.hidden, {earlier.hidden, 1});
    // One variable may hide several drivers.
    const Finding& finding = walk.fault->finding;
    return earlier.driver == walk.driver ||
           (!finding.subject.empty() && earlier.fault->finding.code == finding.code &&
            earlier.fault->finding.subject == finding.subject);
  });
}

}  // namespace

Fault fixed_by_variable(const Evidence& evidence, const os::EnvironmentChanges& changes,
                        const Device& device, Link link) {
  Fault fault = fixed_by(evidence, changes, device, link);
  Finding& finding = fault.finding;
  if (finding.subject == "OCL_ICD_VENDORS") {
    fault.link = Link::registration;
    finding.code = Code::variable_redirects_loader;
    finding.cause = "This loader needs OCL_ICD_VENDORS to end in a slash.";
  } else if (finding.subject == "POCL_CACHE_DIR" || finding.subject == "OPENCL_LAYERS") {
    finding.code = Code::variable_breaks_driver;
    finding.cause = fmt::format("The driver fails because of {}.", finding.subject);
  }
  return fault;
}

bool find_environment_fix(const Evidence& evidence, const Wanted& wanted, Walk& walk) {
  const apis::Probe* const experiment = revealing_experiment(evidence, wanted);
  if (experiment == nullptr) return false;
  walk.hidden = revealed_by(*experiment, evidence, wanted);
  walk.fault = fixed_by_variable(evidence, experiment->request.changes, *walk.hidden, Link::device);
  return true;
}

std::vector<Walk> walk_all(const Evidence& evidence) {
  std::vector<Walk> walks;
  for (const Device& device : evidence.devices) {
    Walk walk{gpu_of(device, evidence), driver_of(device, evidence), &device};
    if (const auto test = evidence.smoke_tests.find(device.id);
        test != evidence.smoke_tests.end()) {
      walk.fault = execution_fault(evidence, device, test->second);
    }
    walks.push_back(walk);
  }
  for (const os::PciGpu& gpu : evidence.gpus) {
    if (is_unlisted(gpu, evidence)) walks.push_back(walk_gpu(evidence, gpu));
  }
  // Empty .icd files come last, because an unregistered library that belongs in one is the better
  // explanation.
  for (const bool blank : {false, true}) {
    for (const Driver& driver : evidence.drivers) {
      if (driver.library.empty() != blank) continue;
      if (const auto walk = walk_driver(evidence, driver); walk && !is_explained(walks, *walk))
        walks.push_back(*walk);
    }
  }
  return walks;
}

}  // namespace gpucheck::doctor::opencl
