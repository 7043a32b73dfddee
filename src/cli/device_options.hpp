#pragma once

#include <CLI/App.hpp>
#include <vector>

#include "command.hpp"
#include "gpucheck/devices/selection.hpp"
#include "gpucheck/devices/survey.hpp"

namespace gpucheck::cli {

struct DeviceChoice {
  std::string usual = "gpu";   ///< the kind that the command takes when none is named
  std::string usual_in_words;  ///< for --help, where that is not the whole story
  bool offers_host = true;
};

/// --device, -p and -d.
void add_device_options(CLI::App& app, devices::Wish& wish, const DeviceChoice& choice);

/// Lists the machine's platforms and devices, the host among them, in the report.
devices::Survey survey_devices(const Context& context, bool with_properties);

/// The same, and picks among them. A wish that nothing meets gives the status no_device, with
/// doctor's leading finding.
std::vector<devices::Target> find_targets(const Context& context, const devices::Wish& wish,
                                          devices::Baseline baseline, bool with_properties = false);

/// Warns if `all` includes no GPU.
void note_missing_gpu(const devices::Wish& wish, Report& report);

}  // namespace gpucheck::cli
