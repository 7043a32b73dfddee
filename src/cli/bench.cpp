#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "command.hpp"
#include "flags.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/render/text.hpp"
#include "measurement.hpp"

namespace gpucheck::cli {
namespace {

using workloads::Workload;

Workloads named_workloads(const std::vector<std::string>& names, const Measurement& measurement) {
  const Way way = measurement.way;
  const auto can_run = [&](const Workload* workload) {
    return workload->runs_on_host || measurement.wish.needs_opencl();
  };
  Workloads chosen;
  for (const std::string& name : names) {
    const bool is_all = lower_case(name) == "all";
    const Workload* const one = is_all ? nullptr : workload_named(name, &Workload::bench, true);
    if (one != nullptr && one->*way == nullptr)
      refuse({"workload", name}, "devices cannot share it; leave out --together");
    if (one != nullptr && !can_run(one))
      refuse({"workload", name}, "it measures an OpenCL device, and the host is none");
    for (const Workload* workload : is_all ? workloads_for(way) : Workloads{one}) {
      if (can_run(workload) && std::count(chosen.begin(), chosen.end(), workload) == 0)
        chosen.push_back(workload);
    }
  }
  return chosen;
}

Action configure_bench(CLI::App& app) {
  auto measurement = std::make_shared<Measurement>();
  auto names = std::make_shared<std::vector<std::string>>(1, std::string(kAsian));
  app.add_option("WORKLOAD", *names, "Any of those below, or all (default: asian)")->type_name("");
  app.add_flag("--list")->description("Describe the workloads, and run none");
  add_measurement_options(app, *measurement, "all");
  app.add_flag_callback(
      "--together", [measurement] { measurement->way = &Workload::together; },
      "The devices share one job: asian or matrix");
  add_gate_options(app, *measurement);
  add_asian_options(app, *measurement);
  add_value(app, "--dump", "FILE", "Save the built kernel and stop",
            [measurement](Argument argument) { measurement->dump = argument.value; });
  app.option_defaults()->group(group_of("matrix"));
  add_value(app, "--size", "N",
            fmt::format("Rows and columns (default: {})", measurement->settings.matrix_size),
            [measurement](Argument argument) {
              measurement->settings.matrix_size =
                  parse_count(argument, 1, workloads::limits::kMostMatrixSize);
            });
  describe_workloads(app, &Workload::bench);
  return [measurement, names, &app](const Context& context) {
    keep_files_from_output(context, *measurement);
    measurement->workloads = named_workloads(*names, *measurement);
    if (app.count("--list") > 0) {
      for (const Workload* workload : workloads_for(&Workload::bench))
        context.report.workloads.push_back(
            {std::string(workload->name), std::string(workload->description)});
      return;
    }
    refuse_idle_flags(app, measurement->workloads);
    measure(context, *measurement);
  };
}

}  // namespace

Command bench_command() {
  return {"bench", "How fast is each device, and is it right?",
          "  gpucheck bench                           every device and the host\n"
          "  gpucheck bench all                       also the hardware's limits\n"
          "  gpucheck bench --device gpu --json       the GPUs, for a script\n"
          "  gpucheck bench --sigma 0.2 --paths 100M  a job of your own\n"
          "  gpucheck bench matrix --size 100001      20 GB through each device\n"
          "  gpucheck bench --device gpu --together   all GPUs on one job\n",
          configure_bench, render::bench_text};
}

}  // namespace gpucheck::cli
