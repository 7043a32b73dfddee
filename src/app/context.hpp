#pragma once

// What the commands share.

#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/app/commands.hpp"
#include "gpucheck/devices/discovery.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/worker/supervisor.hpp"

namespace gpucheck::app {

struct Context {
  const std::filesystem::path& sysroot;
  worker::Supervisor& supervisor;
  Report& report;
};

using Targets = std::vector<devices::Target>;

/// Lets `work` fill in a blank report with this payload, under guard().
Report execute_untyped(const Invocation& invocation, Payload payload,
                       const std::function<void(const Context&)>& work);

/// The same, for work(context, payload). The payload that it gets is the one in the report.
template <class Own, class Work>
Report execute(const Invocation& invocation, Own payload, const Work& work) {
  return execute_untyped(invocation, std::move(payload), [&](const Context& context) {
    work(context, std::get<Own>(context.report.payload));
  });
}

/// What each API shows, if the filter asks for it.
struct Discoveries {
  std::optional<devices::Discovery> opencl;
  std::optional<devices::Probe> cuda;
};

/// Lists the machine's platforms and devices, the host among them, in the report.
Discoveries discover_devices(const Context& context, const devices::DeviceFilter& filter,
                             bool with_properties);

/// The same, and picks among them. A filter that nothing meets gives the status no_device, with
/// doctor's leading finding.
Targets find_targets(const Context& context, const devices::DeviceFilter& filter,
                     devices::Baseline baseline, bool with_properties = false);

/// Warns if `all` includes no GPU.
void note_missing_gpu(const devices::DeviceFilter& filter, Report& report);

/// Whether the command answers for every card of the machine, also for one that shows no device.
bool counts_every_card(const devices::DeviceFilter& filter, const Report& report);

/// Adds a finding for each GPU that is lost. It fails the command unless the filter picks devices.
void note_lost_gpus(const std::vector<GpuReadings>& gpus, const devices::DeviceFilter& filter,
                    Report& report);

/// The same, for a command that has no other use for the sensors.
void look_for_lost_gpus(const Context& context, const devices::DeviceFilter& filter);

/// Throws UsageError if two targets are one card that takes only one process at a time.
void refuse_shared_exclusive_card(const Targets& targets);

/// For a card that only the other API shows.
Finding unseen_card_finding(Api api, const std::optional<std::string>& pci_address,
                            Severity severity);

/// Gives the findings of CUDA devices that failed doctor's cause and fix.
void explain_cuda_failures(const Context& context, const devices::DeviceFilter& filter);

/// Sets CUDA's part of the report's `apis`, from the devices and results of `results`.
void record_cuda(const Context& context, const Report& results, const doctor::Diagnosis& diagnosis);

/// Sets the rest, from the report's own results.
void record_apis(const Context& context, const devices::DeviceFilter& filter);

/// Doctor's work: fills in the devices, the trials' results, the findings, the status and
/// `payload`. Gives the faults of drivers that failed before they could show a device.
std::vector<Finding> diagnose(const Context& context, const devices::DeviceFilter& filter,
                              DoctorPayload& payload);

}  // namespace gpucheck::app
