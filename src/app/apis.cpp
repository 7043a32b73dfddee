// The report's `apis`: how each API did on each card.

#include <fmt/format.h>
#include "context.hpp"
#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::app {
namespace {

void replace_api(Report& report, Api api, const std::vector<ApiStatus>& cards) {
  std::vector<ApiStatus>& all = report.apis ? *report.apis : report.apis.emplace();
  std::erase_if(all, [&](const ApiStatus& card) { return card.api == api; });
  all.insert(api == Api::opencl ? all.begin() : all.end(), cards.begin(), cards.end());
}

}  // namespace

void record_cuda(const Context& context, const Report& results,
                 const doctor::Diagnosis& diagnosis) {
  auto cards = doctor::api_statuses(Api::cuda, os::pci_gpus(context.sysroot), results);
  if (cards.empty() && os::has_nvidia_gpu(context.sysroot)) cards.push_back({Api::cuda});
  for (ApiStatus& card : cards) {
    for (const Chain& chain : diagnosis.chains) {
      if (!chain.works() && chain.pci_address == card.pci_address)
        card.cause = chain.links.back().detail;
    }
    // Where the driver fails to start, it is not just that there is no device.
    if (!card.status && card.cause && diagnosis.status == Status::driver_failure)
      card.status = Outcome::driver_failure;
    if (!card.status && !card.cause && results.devices.empty()) card.status = Outcome::skipped;
  }
  replace_api(context.report, Api::cuda, cards);
}

Finding unseen_card_finding(Api api, const std::optional<std::string>& pci_address,
                            Severity severity) {
  return {Code::driver_has_no_device,
          severity,
          Certainty::proven,
          fmt::format("{} does not show the card at {}.", apis::title_of(api),
                      pci_address.value_or("an unknown address")),
          {"the other API does"},
          fmt::format("This says why:\n$ gpucheck doctor --api {}", name_of(api))};
}

void explain_cuda_failures(const Context& context, const devices::DeviceFilter& filter) {
  Report& report = context.report;
  Report trials = report;
  std::erase_if(trials.results, [](const Result& result) {
    return result.device.api != Api::cuda || result.workload != workloads::primary().name ||
           result.status != Outcome::driver_failure;
  });
  if (trials.results.empty()) return;
  devices::Probes probes(context.supervisor);
  const devices::Probe& probe = probes.start({.api = Api::cuda});
  probes.wait(probe);
  doctor::Evidence evidence = doctor::gather_for_cuda(context.supervisor, context.sysroot, probe);
  doctor::explain_trials(context.supervisor, trials, evidence);
  const doctor::Diagnosis diagnosis = doctor::diagnose_cuda(evidence, filter.part_for(Api::cuda));
  for (const Finding& better : diagnosis.findings) {
    for (Finding& finding : report.findings) {
      if (!better.device || finding.device != better.device ||
          finding.severity != Severity::error || finding.fix)
        continue;
      finding = better;
      finding.severity = Severity::error;
    }
  }
  if (std::holds_alternative<CheckPayload>(report.payload)) record_cuda(context, report, diagnosis);
}

void record_apis(const Context& context, const devices::DeviceFilter& filter) {
  Report& report = context.report;
  if (!report.apis) report.apis.emplace();
  if (!filter.may_be_gpu()) return;
  const auto gpus = os::pci_gpus(context.sysroot);
  const auto has_cuda_result = [](const Result& result) { return result.device.api == Api::cuda; };
  if (std::ranges::any_of(report.results, has_cuda_result)) {
    auto cards = doctor::api_statuses(Api::cuda, gpus, report);
    for (ApiStatus& card : cards) {
      for (const ApiStatus& earlier : *report.apis) {
        if (earlier.api == Api::cuda && earlier.pci_address == card.pci_address)
          card.cause = earlier.cause;
      }
    }
    replace_api(report, Api::cuda, cards);
  }
  if (!filter.uses(Api::opencl)) return;
  auto cards = doctor::api_statuses(Api::opencl, gpus, report);
  // In a sandbox, only CUDA may know of a card.
  for (const ApiStatus& other : *report.apis) {
    const auto is_same = [&](const ApiStatus& card) {
      return !other.pci_address || card.pci_address == other.pci_address;
    };
    if (other.api == Api::cuda && std::ranges::none_of(cards, is_same))
      cards.push_back({Api::opencl, other.pci_address});
  }
  // A driver that fails while its devices are listed is more than not set up.
  const bool has_failed =
      report.status == Status::driver_failure &&
      std::ranges::any_of(report.findings, [](const Finding& finding) {
        return !finding.device && finding.severity == Severity::error &&
               std::ranges::count(
                   std::array<FindingCode, 4>{Code::driver_crashed, Code::driver_exited,
                                              Code::driver_hung, Code::driver_error},
                   finding.code) > 0;
      });
  for (ApiStatus& card : cards) {
    if (!card.status && has_failed) card.status = Outcome::driver_failure;
    const auto is_cudas = [&](const ApiStatus& other) {
      return other.api == Api::cuda && other.status == Outcome::pass &&
             other.pci_address == card.pci_address;
    };
    if (!card.status && std::holds_alternative<CheckPayload>(report.payload) &&
        report.status == Status::pass && std::ranges::any_of(*report.apis, is_cudas))
      report.findings.push_back(
          unseen_card_finding(Api::opencl, card.pci_address, Severity::warning));
  }
  replace_api(report, Api::opencl, cards);
}

}  // namespace gpucheck::app
