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

std::vector<const workloads::Workload*> named_workloads(const std::vector<std::string>& names) {
  std::vector<const workloads::Workload*> chosen;
  for (const std::string& name : names) {
    std::vector<std::string_view> known;
    bool found = false;
    for (const workloads::Workload& workload : workloads::catalogue()) {
      known.push_back(workload.name);
      if (lower_case(name) != workload.name && lower_case(name) != "all") continue;
      found = true;
      if (std::count(chosen.begin(), chosen.end(), &workload) == 0) chosen.push_back(&workload);
    }
    if (!found) refuse({"workload", name}, fmt::format("give {} or all", fmt::join(known, ", ")));
  }
  return chosen;
}

Action configure_bench(CLI::App& app) {
  auto measurement = std::make_shared<Measurement>();
  measurement->workloads = named_workloads({"asian"});
  std::string help;
  for (const workloads::Workload& workload : workloads::catalogue()) {
    help += fmt::format("{}: {}\n", workload.name, workload.description);
  }
  app.add_option_function<std::vector<std::string>>(
         "WORKLOAD",
         [measurement](const auto& names) { measurement->workloads = named_workloads(names); },
         help + "all: every workload (default: asian)")
      ->type_name("");
  add_measurement_options(app, *measurement, "all");
  add_value(app, "--dump", "FILE", "Save the built kernel and stop",
            [measurement](Argument argument) { measurement->dump = argument.value; });
  return [measurement](const Context& context) { measure(context, *measurement); };
}

}  // namespace

Command bench_command() {
  return {"bench", "How fast is each device, and is it right?",
          "  gpucheck bench                           every device and the host\n"
          "  gpucheck bench --device gpu --json       the GPUs, for a script\n"
          "  gpucheck bench --sigma 0.2 --paths 100M  a job of your own\n",
          configure_bench, render::bench_text};
}

}  // namespace gpucheck::cli
