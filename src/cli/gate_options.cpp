#include "gate_options.hpp"

#include <algorithm>

#include "flags.hpp"
#include "gpucheck/model/errors.hpp"
#include "measurement.hpp"
#include "saved_files.hpp"

namespace gpucheck::cli {

void add_gate_options(CLI::App& app, Measurement& measurement) {
  app.option_defaults()->group("Gates, which exit 5");
  add_value(app, "--expect-gpus", "N", "There must be exactly N GPUs", [&](Argument argument) {
    measurement.gates.gpus = static_cast<unsigned>(parse_count(argument, 0, 10'000));
  });
  add_value(app, "--min-speedup", "X", "Each GPU must be X times as fast as the CPU",
            [&](Argument argument) {
              measurement.gates.least_speedup = parse_real(argument, 1e-6, 1e9);
            });
  add_value(app, "--baseline", "FILE", "Nothing may be slower than in this saved run",
            [&](Argument argument) { measurement.baseline_file = argument.value; });
  add_tolerance_option(app, measurement.tolerance);
}

void add_tolerance_option(CLI::App& app, std::optional<double>& tolerance) {
  add_value(app, "--tolerance", "PERCENT", "How much slower is still fine (default: 10%)",
            [&](Argument argument) {
              const double percent = parse_percent(argument, 0, 99);
              if (percent > 0 && percent < 1 && !argument.value.ends_with('%'))
                refuse(argument, "add % if so little is meant; a tenth is 10%");
              tolerance = percent / 100;
            });
}

analysis::Gates gates_of(const Context& context, const Measurement& measurement) {
  analysis::Gates gates = measurement.gates;
  if (gates.gpus && !measurement.wish.needs_opencl())
    throw UsageError("--expect-gpus: with --device host, no GPU is looked for");
  const bool gives_speedup =
      measurement.baseline != devices::Baseline::none &&
      measurement.way == &workloads::Workload::bench && measurement.wish.needs_opencl() &&
      std::any_of(measurement.workloads.begin(), measurement.workloads.end(),
                  [](const auto* workload) { return workload->runs_on_host; });
  if (gates.least_speedup && !gives_speedup)
    throw UsageError(
        "--min-speedup needs asian or matrix on an OpenCL device, without --no-baseline or "
        "--together");
  if (measurement.tolerance && !measurement.baseline_file)
    throw UsageError("--tolerance needs --baseline");
  if (measurement.dump && (gates.gpus || gates.least_speedup || measurement.baseline_file))
    throw UsageError("--dump runs nothing, so leave out the gates");
  gates.tolerance = measurement.tolerance.value_or(gates.tolerance);
  if (measurement.baseline_file) {
    const Argument file{"--baseline", *measurement.baseline_file};
    gates.baseline = read_run(file, context.supervisor);
    if (!analysis::can_be_baseline(*gates.baseline))
      refuse(file,
             "it holds no speed of a result that passed; save a run of `gpucheck bench --json`");
  }
  return gates;
}

}  // namespace gpucheck::cli
