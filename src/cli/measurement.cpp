#include "measurement.hpp"

#include <algorithm>

#include "destination.hpp"
#include "device_options.hpp"
#include "flags.hpp"
#include "gpucheck/model/errors.hpp"
#include "inputs.hpp"
#include "job_options.hpp"
#include "kernel_files.hpp"

namespace gpucheck::cli {
namespace {

void read_kernel_files(const Context& context, Measurement& measurement) {
  const auto argument = [&](const char* flag, const std::string& file) -> Argument {
    if (measurement.wish.needs_opencl()) return {flag, file};
    refuse({flag, file}, "the host has no OpenCL kernel; name another device");
  };
  if (measurement.dump) argument("--dump", *measurement.dump);
  if (measurement.load && (measurement.flags || measurement.dump)) {
    refuse({"--load", *measurement.load},
           "that kernel is already built; leave out --flags and --dump");
  }
  workloads::Settings& settings = measurement.settings;
  if (measurement.flags) {
    settings.compiler_options =
        read_compiler_options(argument("--flags", *measurement.flags), context.supervisor);
  }
  if (measurement.load) {
    settings.load = read_saved_kernels(argument("--load", *measurement.load), context.supervisor);
  }
}

void dump_kernels(const Context& context, const Measurement& measurement) {
  if (means_stdout(*measurement.dump)) {
    refuse({"--dump", *measurement.dump},
           "the report goes there; give the kernel a file of its own");
  }
  const Destination destination("--dump", *measurement.dump);
  auto targets = find_targets(context, measurement.wish, devices::Baseline::none);
  std::erase_if(targets, devices::is_host);
  const auto kernels =
      workloads::build_kernels({measurement.settings, targets, context.supervisor, context.report});
  if (context.report.status == Status::pass) destination.write(workloads::pack(kernels));
}

// A device that runs only for comparison stays out if the file has no kernel for it.
void match_saved_kernels(std::vector<devices::Target>& targets,
                         const workloads::SavedKernels& saved) {
  std::erase_if(targets, [&](const devices::Target& target) {
    try {
      if (!is_host(target)) workloads::kernel_for(saved, target.device);
      return false;
    } catch (const UsageError&) {
      if (target.requested) throw;
      return true;
    }
  });
}

std::vector<devices::Target> targets_of(const Context& context, const Measurement& measurement) {
  auto targets = find_targets(context, measurement.wish, measurement.baseline);
  if (targets.empty()) return {};
  if (measurement.settings.load) match_saved_kernels(targets, *measurement.settings.load);
  note_missing_gpu(measurement.wish, context.report);
  if (measurement.adjust_targets) measurement.adjust_targets(targets);
  if (measurement.way == &workloads::Workload::together)
    devices::keep_distinct(targets, measurement.wish, context.report.findings);
  return targets;
}

}  // namespace

void add_running_options(CLI::App& app, workloads::Settings& settings) {
  app.option_defaults()->group("Running");
  add_value(app, "-i,--iterations", "N", "Timed runs (default: until the time settles)",
            [&](Argument argument) {
              settings.iterations = static_cast<unsigned>(
                  parse_count(argument, 1, workloads::limits::kMostIterations));
            });
  add_seed_option(app, settings);
}

void add_seed_option(CLI::App& app, workloads::Settings& settings) {
  add_value(app, "--seed", "N", "Seed of the random numbers (default: 1)",
            [&](Argument argument) { settings.asian.seed = parse_count(argument, 0, UINT64_MAX); });
}

void add_measurement_options(CLI::App& app, Measurement& measurement,
                             const std::string& usual_device) {
  add_device_options(app, measurement.wish, {usual_device});
  app.add_flag_callback(
      "--no-baseline", [&] { measurement.baseline = devices::Baseline::none; },
      "Run no CPU code for comparison");
  add_running_options(app, measurement.settings);
  app.add_flag("-e,--verify")->description("Check the results (always on)");
  app.add_flag("-t,--timing")->description("Show the times (always on)");
}

void add_asian_options(CLI::App& app, Measurement& measurement) {
  AsianJob& job = measurement.settings.asian;
  app.option_defaults()->group(group_of(kAsian));
  add_value(app, "--paths", "COUNT",
            "Paths for each volatility: 1e6, 1M, 1Mi\n(default: sized to the slowest device)",
            [&](Argument argument) {
              job.paths = parse_count(argument, 1, workloads::limits::kMostPaths);
            });
  add_job_options(app, job);
  add_value(app, "--flags", "FILE", "Build with the compiler options in FILE",
            [&](Argument argument) { measurement.flags = argument.value; });
  add_value(app, "--load", "FILE", "Run a kernel that `bench --dump` saved",
            [&](Argument argument) { measurement.load = argument.value; });
}

void keep_files_from_output(const Context& context, const Measurement& measurement) {
  for (const auto& [flag, file] :
       {std::pair("--baseline", measurement.baseline_file), std::pair("--flags", measurement.flags),
        std::pair("--load", measurement.load), std::pair("--dump", measurement.dump)}) {
    if (file) keep_from_output(context, {flag, *file});
  }
}

void measure(const Context& context, Measurement measurement) {
  check_job_limits(measurement.settings.asian);
  const analysis::Gates gates = gates_of(context, measurement);
  read_kernel_files(context, measurement);
  if (measurement.dump) return dump_kernels(context, measurement);

  std::optional<workloads::Sensors> sensors;
  if (measurement.way == &workloads::Workload::bench && measurement.wish.may_be_gpu())
    sensors.emplace(context.supervisor, context.options.sysroot);  // starts up meanwhile
  const auto targets = targets_of(context, measurement);
  if (sensors && std::any_of(targets.begin(), targets.end(), devices::is_gpu)) sensors->read_idle();
  for (const workloads::Workload* workload :
       targets.empty() ? Workloads() : measurement.workloads) {
    (workload->*measurement.way)({measurement.settings, targets, context.supervisor, context.report,
                                  sensors ? &*sensors : nullptr});
  }
  analysis::apply_gates(gates, context.report);
}

}  // namespace gpucheck::cli
