#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "gpucheck/devices/selection.hpp"
#include "gpucheck/devices/survey.hpp"
#include "gpucheck/doctor/evidence.hpp"
#include "gpucheck/model/report.hpp"

namespace gpucheck::doctor {

inline constexpr std::string_view kNodeService = "nodes";

/// Opens device nodes for gather().
void serve_nodes(worker::Channel& channel);

/// Looks at the machine and probes it in workers. It changes nothing, and runs no kernel.
Evidence gather(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
                const devices::Survey& survey, const devices::Wish& wish);

/// Runs a checked kernel on every device, and again with one thing changed where that fails. The
/// first results go to the report, also if this throws Stopped.
void run_trials(worker::Supervisor& supervisor, const devices::Wish& wish, Evidence& evidence,
                Report& report);

struct Diagnosis {
  Status status = Status::pass;
  std::vector<Chain> chains;
  std::vector<Finding> findings;  ///< the one that matters most comes first
};

/// A pure function of its arguments.
Diagnosis diagnose(const Evidence& evidence, const devices::Wish& wish);

}  // namespace gpucheck::doctor
