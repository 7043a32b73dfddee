#pragma once

// What `check`, `bench` and `sweep` share: their flags, and the way from those to results.

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "gate_options.hpp"
#include "workload_options.hpp"

namespace gpucheck::cli {

struct Measurement {
  devices::Wish wish;
  devices::Baseline baseline = devices::Baseline::host;
  std::function<void(std::vector<devices::Target>&)> adjust_targets;  ///< if the command has a say
  Workloads workloads;
  Way way = &workloads::Workload::bench;
  workloads::Settings settings;
  std::optional<std::string> flags, load, dump, baseline_file;
  analysis::Gates gates;  ///< without the baseline and the tolerance
  std::optional<double> tolerance;
};

/// -i and --seed, under a heading that later flags join.
void add_running_options(CLI::App& app, workloads::Settings& settings);

void add_seed_option(CLI::App& app, workloads::Settings& settings);

/// The devices, the baseline and the running options.
void add_measurement_options(CLI::App& app, Measurement& measurement,
                             const std::string& usual_device);

/// The job and the kernel files.
void add_asian_options(CLI::App& app, Measurement& measurement);

/// Those that its flags name; see inputs.hpp.
void keep_files_from_output(const Context& context, const Measurement& measurement);

void measure(const Context& context, Measurement measurement);

}  // namespace gpucheck::cli
