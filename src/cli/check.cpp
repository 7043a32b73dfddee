#include <memory>

#include "command.hpp"
#include "gpucheck/render/text.hpp"
#include "measurement.hpp"

namespace gpucheck::cli {
namespace {

Action configure_check(CLI::App& app) {
  auto measurement = std::make_shared<Measurement>();
  measurement->baseline = devices::Baseline::every_cpu;
  measurement->workloads = {workloads::find_workload(kAsian)};
  measurement->settings.effort = workloads::kQuick;
  add_measurement_options(app, *measurement, "gpu");
  add_gate_options(app, *measurement);
  add_asian_options(app, *measurement);
  return [measurement](const Context& context) {
    keep_files_from_output(context, *measurement);
    measure(context, *measurement);
  };
}

}  // namespace

Command check_command() {
  return {"check", "Does GPU compute work? One screen and a verdict",
          "  gpucheck                        the verdict on every GPU\n"
          "  gpucheck --device cpu           the same for OpenCL on the CPU\n"
          "  gpucheck -q --timeout 30s       for a script: silent unless it fails\n",
          configure_check, render::check_text};
}

}  // namespace gpucheck::cli
