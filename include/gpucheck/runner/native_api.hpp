#pragma once

// Some instructions, such as Hopper's wgmma, are reached only through the vendor's own API. A
// workload that gains by them runs there, whichever API's device stands for the card.

#include "gpucheck/runner/context.hpp"
#include "gpucheck/runner/open_device.hpp"
#include "gpucheck/runner/worker_group.hpp"

namespace gpucheck::runner {

using GainsByNativeApi = bool (*)(const Device&);

/// The device that the run's worker opens. It prefers the target's native device if `gains` returns
/// true for the card, unless that device is a target too.
DeviceChoice choose_device(const RunContext& context, const DeviceRun& run, GainsByNativeApi gains);

/// For workers in open_and_build(). Notes in each result whether the native device took over, and
/// fails the report where that device's driver failed.
void await_chosen_devices(const RunContext& context, WorkerGroup& workers);

}  // namespace gpucheck::runner
