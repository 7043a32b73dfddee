#pragma once

// What the commands share.

#include <set>

#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/app/commands.hpp"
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

/// Warns if `all` includes no GPU.
void note_missing_gpu(const devices::DeviceFilter& filter, Report& report);

/// The cards among these that affect the status, even if no API lists a device for them.
std::set<std::string> counted_cards(const Context& context, const devices::DeviceFilter& filter,
                                    std::set<std::string> pci_addresses);

/// Adds a finding for each GPU that is lost. It fails the command unless the filter picks devices.
void note_lost_gpus(const Context& context, const std::vector<GpuReadings>& gpus,
                    const devices::DeviceFilter& filter);

/// The same, for a command that has no other use for the sensors.
void look_for_lost_gpus(const Context& context, const devices::DeviceFilter& filter);

/// Throws UsageError if two targets are one card that takes only one process at a time.
void refuse_shared_exclusive_card(const Targets& targets);

}  // namespace gpucheck::app
