#pragma once

#include <CLI/App.hpp>
#include <vector>

#include "command.hpp"
#include "gpucheck/devices/selection.hpp"

namespace gpucheck::cli {

/// --device, -p and -d. `usual` is the kind that the command takes when none is named.
void add_device_options(CLI::App& app, devices::Wish& wish, const std::string& usual);

/// Lists the machine's devices in the report and picks among them. A wish that nothing meets
/// becomes a finding and the status no_device.
std::vector<devices::Target> find_targets(const Context& context, const devices::Wish& wish,
                                          devices::Baseline baseline, bool with_properties = false);

}  // namespace gpucheck::cli
