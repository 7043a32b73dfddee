#include <algorithm>

#include "../discovery.hpp"
#include "gpucheck/os/conventions.hpp"
#include "rules.hpp"
#include "vendors.hpp"

namespace gpucheck::doctor::opencl {
namespace {

bool is_device_missing(const Evidence& evidence, const GatherOptions& options) {
  const auto is_unseen = [&](const Card& card) { return card.device(evidence.api) == nullptr; };
  return options.lacks_a_device || std::ranges::any_of(evidence.cards, is_unseen);
}

apis::ProbeRequest request_for(const Driver& driver) {
  apis::ProbeRequest request = icd::request_for_driver(driver.library);
  // Intel's runtime prints why it rejects a card only with these debug variables.
  if (driver.vendor == DriverVendor::intel) {
    request.changes = {{"NEOReadDebugKeys", "1"}, {"PrintDebugMessages", "1"}};
  }
  return request;
}

// All probes run in parallel, so together they take as long as one.
void probe_all(worker::Supervisor& supervisor, const std::vector<apis::Probe>& probed_alone,
               const std::vector<os::EnvironmentChanges>& experiments, Evidence& evidence) {
  apis::Probes probes(supervisor);
  std::vector<std::pair<Driver*, const apis::Probe*>> alone;
  for (Driver& driver : evidence.drivers) {
    // Reuse discovery's probe, which may already have waited for this driver to time out.
    for (const apis::Probe& earlier : probed_alone) {
      if (earlier.request.library == driver.library) driver.alone = earlier;
    }
    if (!driver.alone && !driver.library.empty()) {
      alone.emplace_back(&driver, &probes.start(request_for(driver)));
    }
  }
  std::vector<const apis::Probe*> changed;
  for (const os::EnvironmentChanges& changes : experiments)
    changed.push_back(&probes.start({.api = evidence.api, .changes = changes}));

  for (const auto& [driver, probe] : alone) {
    probes.wait(*probe);
    driver->alone = *probe;
  }
  // If a driver hangs, most experiments hang too. An experiment that fixes the hang finishes
  // quickly.
  const bool hangs = evidence.probe.failure.has_value();
  for (const apis::Probe* probe : changed) {
    if (probes.wait(*probe, hangs ? 0.2 : 1)) evidence.experiments.push_back(*probe);
  }
}

}  // namespace

void gather_drivers(worker::Supervisor& supervisor, const GatherOptions& options,
                    const std::vector<apis::Probe>& probed_alone, Evidence& evidence) {
  if (const auto& loader = evidence.probe.loader; loader && loader->has_symbol) {
    evidence.loader = icd::read_loader(loader->path);
    evidence.registry = icd::read_registry(*evidence.loader, evidence.host.environment);
  } else if (loader) {
    evidence.loader_error = loader->error.value_or(os::conventions().opencl_loader +
                                                   std::string(" has no clGetPlatformIDs"));
  }
  evidence.other_loaders = other_loaders(evidence);
  if (evidence.loader) {
    evidence.drivers =
        named_drivers(*evidence.loader, evidence.registry, evidence.host.environment);
    auto experiments = dependency_experiments(evidence);
    if (is_device_missing(evidence, options)) {
      for (Driver& driver : overlooked_drivers(evidence, options.sysroot))
        evidence.drivers.push_back(std::move(driver));
      for (auto& fix : fix_experiments(evidence)) experiments.push_back(std::move(fix));
    }
    probe_all(supervisor, probed_alone, experiments, evidence);
  }
  examine_libraries(supervisor, options.sysroot, evidence);
}

}  // namespace gpucheck::doctor::opencl
