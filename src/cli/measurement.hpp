#pragma once

// What `check` and `bench` share: their flags, and the way from those to results.

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::cli {

struct Measurement {
  devices::Wish wish;
  devices::Baseline baseline = devices::Baseline::host;
  std::vector<const workloads::Workload*> workloads;
  workloads::Settings settings;
  std::optional<std::string> flags, load, dump;  ///< files
};

void add_measurement_options(CLI::App& app, Measurement& measurement,
                             const std::string& usual_device);

void measure(const Context& context, Measurement measurement);

}  // namespace gpucheck::cli
