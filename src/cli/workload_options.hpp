#pragma once

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <string>
#include <vector>

#include "gpucheck/app/commands.hpp"

namespace gpucheck::cli {

using workloads::Mode;
using workloads::Workload;
using workloads::Workloads;

/// Throws UsageError if no workload of this name supports the mode.
const workloads::Workload* parse_workload(const std::string& name, Mode mode,
                                          bool allows_all = false);

/// The positional argument, and a line in --help for each workload that it may name.
template <class Names>
void add_workload_argument(CLI::App& parser, Mode mode, Names& names, const std::string& help) {
  std::string lines = "Workloads:\n";
  std::string choices;
  for (const Workload* workload : workloads::workloads_for(mode)) {
    lines += fmt::format("  {:<10}{}\n", workload->name, workload->description);
    choices += fmt::format("{}, ", workload->name);
  }
  parser.footer(lines + '\n' + parser.get_footer());
  parser.add_option("WORKLOAD", names, help)
      ->type_name("")
      ->option_text(choices + (mode == &Workload::bench ? "all" : ""));
}

/// The workloads that `bench` was given. "all" means every one that can run with these options.
/// Throws UsageError.
Workloads named_workloads(const std::vector<std::string>& names, const app::BenchOptions& options);

/// Parses --sizes into `sizes`, which stays sorted and free of duplicates.
void add_sizes(Argument argument, std::vector<std::uint64_t>& sizes);

/// Adds the workload's flags, in a --help group that the flags added afterwards also join.
void add_workload_flags(CLI::App& parser, const Workload& workload, Mode mode,
                        runner::Settings& settings);

/// Throws UsageError if a flag was given whose workload is not among the chosen.
void reject_unused_flags(const CLI::App& parser, const Workloads& chosen);

}  // namespace gpucheck::cli
