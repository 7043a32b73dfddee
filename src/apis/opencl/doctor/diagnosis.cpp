#include <algorithm>
#include "rules.hpp"
#include "vendors.hpp"

namespace gpucheck::doctor::opencl {
namespace {

bool is_explained(const std::vector<Diagnosis>& diagnoses, const Diagnosis& diagnosis) {
  return std::ranges::any_of(diagnoses, [&](const Diagnosis& earlier) {
    if (!earlier.fault) return false;
    if (diagnosis.hidden != nullptr && earlier.hidden != nullptr)
      return is_among(*diagnosis.hidden, {earlier.hidden, 1});
    // One variable may hide several drivers.
    const Finding& finding = diagnosis.fault->finding;
    return earlier.driver == diagnosis.driver ||
           (!finding.subject.empty() && earlier.fault->finding.code == finding.code &&
            earlier.fault->finding.subject == finding.subject);
  });
}

}  // namespace

Fault fixed_by_variable(const Evidence& evidence, const os::EnvironmentChanges& changes,
                        const Device& device, ChainLink link) {
  Fault fault = fixed_by(evidence, changes, device, link);
  Finding& finding = fault.finding;
  if (finding.subject == "OCL_ICD_VENDORS") {
    fault.link = ChainLink::registration;
    finding.code = Code::variable_redirects_loader;
    finding.cause = "This loader needs OCL_ICD_VENDORS to end in a slash.";
  } else if (finding.subject == "POCL_CACHE_DIR" || finding.subject == "OPENCL_LAYERS") {
    finding.code = Code::variable_breaks_driver;
    finding.cause = fmt::format("The driver fails because of {}.", finding.subject);
  }
  return fault;
}

bool find_environment_fix(const Evidence& evidence, const Wanted& wanted, Diagnosis& diagnosis) {
  const apis::Probe* const experiment = revealing_experiment(evidence, wanted);
  if (experiment == nullptr) return false;
  diagnosis.hidden = revealed_by(*experiment, evidence, wanted);
  diagnosis.fault = fixed_by_variable(evidence, experiment->request.changes, *diagnosis.hidden,
                                      ChainLink::device);
  return true;
}

std::vector<Diagnosis> diagnose_all(const Evidence& evidence) {
  std::vector<Diagnosis> diagnoses;
  for (const Device& device : evidence.devices) {
    Diagnosis diagnosis{gpu_of(device, evidence), driver_of(device, evidence), &device};
    if (const auto test = evidence.smoke_tests.find(device.id);
        test != evidence.smoke_tests.end()) {
      diagnosis.fault = execution_fault(evidence, device, test->second);
    }
    diagnoses.push_back(diagnosis);
  }
  for (const os::PciGpu& gpu : evidence.gpus) {
    if (is_unlisted(gpu, evidence)) diagnoses.push_back(diagnose_gpu(evidence, gpu));
  }
  // Empty .icd files come last, because an unregistered library that belongs in one is the better
  // explanation.
  for (const bool blank : {false, true}) {
    for (const Driver& driver : evidence.drivers) {
      if (driver.library.empty() != blank) continue;
      if (const auto diagnosis = diagnose_driver(evidence, driver);
          diagnosis && !is_explained(diagnoses, *diagnosis))
        diagnoses.push_back(*diagnosis);
    }
  }
  return diagnoses;
}

}  // namespace gpucheck::doctor::opencl
