#include "workload_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "quantities.hpp"

namespace gpucheck::cli {

Workloads workloads_for(Way way) {
  Workloads able;
  for (const workloads::Workload& workload : workloads::catalogue()) {
    if (workload.*way != nullptr) able.push_back(&workload);
  }
  return able;
}

const workloads::Workload* workload_named(const std::string& name, Way way, bool allows_all) {
  std::vector<std::string_view> known;
  for (const workloads::Workload* workload : workloads_for(way)) {
    if (lower_case(name) == workload->name) return workload;
    known.push_back(workload->name);
  }
  if (allows_all) known.emplace_back("all");
  refuse(
      {"workload", name},
      fmt::format("give {} or {}", fmt::join(known.begin(), known.end() - 1, ", "), known.back()));
}

void describe_workloads(CLI::App& app, Way way) {
  std::string lines = "Workloads:\n";
  for (const workloads::Workload* workload : workloads_for(way))
    lines += fmt::format("  {:<10}{}\n", workload->name, workload->description);
  app.footer(lines + '\n' + app.get_footer());
}

std::string group_of(std::string_view workload) { return fmt::format("For {}", workload); }

void refuse_idle_flags(const CLI::App& app, const Workloads& chosen) {
  for (const workloads::Workload& workload : workloads::catalogue()) {
    if (std::count(chosen.begin(), chosen.end(), &workload) > 0) continue;
    for (const CLI::Option* option : app.get_options()) {
      if (option->count() == 0 || option->get_group() != group_of(workload.name)) continue;
      throw UsageError(
          fmt::format("{} is for the workload {}; name that workload, or leave the flag out",
                      option->get_name(), workload.name));
    }
  }
}

}  // namespace gpucheck::cli
