// CUDA's chain for each of NVIDIA's cards.

#include <fmt/format.h>

#include "../rules.hpp"
#include "../vendors.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/hardware/toolkits.hpp"

namespace gpucheck::doctor {
namespace {

std::vector<Walk> cuda_walks(const Evidence& evidence) {
  std::vector<Walk> walks;
  for (const Device& device : evidence.devices) {
    if (!evidence.trials.contains(device.id)) continue;
    Walk& walk = walks.emplace_back(Walk{.device = &device});
    for (const os::PciGpu& gpu : evidence.gpus) {
      if (is_card(device, gpu)) walk.gpu = &gpu;
    }
    walk.fault = cuda_execution_fault(evidence, device, evidence.trials.at(device.id));
  }
  for (const os::PciGpu& gpu : evidence.gpus) {
    if (is_unlisted(gpu, evidence))
      walks.push_back({.gpu = &gpu, .fault = cuda_device_absent(evidence, &gpu)});
  }
  if (walks.empty() && evidence.devices.empty())
    walks.push_back({.fault = cuda_device_absent(evidence, nullptr)});
  return walks;
}

Status cuda_status_for(const Walk& walk) {
  const auto& [link, finding] = *walk.fault;
  if (link == Link::result) return Status::wrong_result;
  const bool has_failed = walk.device != nullptr || link == Link::version ||
                          link == Link::initialisation || finding.code == Code::gpu_lost;
  return has_failed ? Status::driver_failure : Status::no_device;
}

}  // namespace

Diagnosis diagnose_cuda(const Evidence& evidence, const devices::DeviceFilter& filter) {
  if (evidence.devices.empty() && !evidence.host.has_nvidia_gpu && evidence.gpus.empty() &&
      evidence.host.sees_pci_bus) {
    return {Status::no_device,
            {},
            {{.code = Code::no_gpu_hardware,
              .cause = "This machine has no NVIDIA GPU, and CUDA runs on no other.",
              .evidence = {"there is none on the PCI bus"},
              .fix = "Other GPUs compute through OpenCL. To test that:\n$ gpucheck doctor"}}};
  }
  std::vector<Device> working = evidence.devices;
  std::erase_if(working, [&](const Device& device) {
    return !evidence.trials.contains(device.id) || evidence.trials.at(device.id).failure;
  });
  const bool is_met = devices::select(working, filter, {}).missing.empty();
  Diagnosis diagnosis{is_met ? Status::pass : Status::no_device};

  for (const Walk& walk : cuda_walks(evidence)) {
    diagnosis.chains.push_back(chain_of(evidence, walk));
    if (!walk.fault) continue;
    const Status status = cuda_status_for(walk);
    const bool is_loss =
        walk.fault->finding.code == Code::gpu_lost && filter.wants_every_gpu() &&
        !devices::has_all_assigned_gpus(evidence.host.environment, evidence.devices);
    const bool matters = !is_met || is_loss || status == Status::wrong_result;
    Finding finding = walk.fault->finding;
    finding.severity = matters ? Severity::error : Severity::warning;
    add_merged(diagnosis.findings, finding);
    if (matters) diagnosis.status = std::max(diagnosis.status, status);
  }
  if (!is_met && diagnosis.findings.empty())
    diagnosis.findings = devices::select(evidence.devices, filter, {}).missing;
  for (const Device& device : evidence.devices) {
    if (!hardware::runs_bundled_ptx(device.architecture.value_or(""))) {
      add_merged(diagnosis.findings, {Code::gpu_unsupported,
                                      is_met ? Severity::note : Severity::error,
                                      Certainty::proven,
                                      fmt::format("gpucheck cannot test CUDA on {}.", device.name),
                                      {"its kernels need Maxwell or later"}});
    }
    if (const auto note = note_on_toolkits(evidence, device)) add_merged(diagnosis.findings, *note);
  }
  return diagnosis;
}

}  // namespace gpucheck::doctor
