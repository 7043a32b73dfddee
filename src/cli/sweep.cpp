#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "command.hpp"
#include "device_options.hpp"
#include "flags.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/render/text.hpp"
#include "job_options.hpp"
#include "measurement.hpp"

namespace gpucheck::cli {
namespace {

// "12,288", which could be one size or two.
bool is_grouped_number(std::string_view text) {
  const auto groups = split(text, ",");
  return groups.size() > 1 && groups[0].size() <= 3 &&
         text.find_first_not_of("0123456789,") == std::string_view::npos &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](const auto& group) { return group.size() == 3; });
}

void add_sizes(Argument argument, std::vector<std::uint64_t>& sizes) {
  const auto items = split(argument.value, ", ");
  if (items.empty()) refuse(argument, "give counts such as 1Ki,64Ki,4Mi");
  if (is_grouped_number(argument.value))
    refuse(argument, "commas separate the sizes; write one size without any, or repeat the flag");
  for (const std::string& item : items) {
    const std::uint64_t size =
        parse_count({argument.flag, item}, 1, workloads::limits::kMostElements);
    const auto place = std::lower_bound(sizes.begin(), sizes.end(), size);
    if (place == sizes.end() || *place != size) sizes.insert(place, size);
    if (sizes.size() > workloads::limits::kMostSweepSizes)
      refuse(argument, fmt::format("give at most {} sizes", workloads::limits::kMostSweepSizes));
  }
}

Action configure_sweep(CLI::App& app) {
  constexpr Way kSweep = &workloads::Workload::sweep;
  auto measurement = std::make_shared<Measurement>();
  auto name = std::make_shared<std::string>("arrays");
  measurement->way = kSweep;
  app.add_option("WORKLOAD", *name, "One of those below (default: arrays)")->type_name("");
  add_device_options(app, measurement->wish, {"all", "the GPUs, else all"});
  add_running_options(app, measurement->settings);
  add_value(
      app, "--sizes", "LIST", "Elements, or paths for each volatility:\n1000,64Ki,2M",
      [measurement](Argument argument) { add_sizes(argument, measurement->settings.sweep_sizes); });
  app.option_defaults()->group(group_of(kAsian));
  add_job_options(app, measurement->settings.asian);
  describe_workloads(app, kSweep);
  return [measurement, name, &app](const Context& context) {
    measurement->workloads = {workload_named(*name, kSweep)};
    refuse_idle_flags(app, measurement->workloads);
    const bool is_chosen = app.count("--device") > 0 || measurement->wish.is_narrowed();
    measurement->adjust_targets = [is_chosen](std::vector<devices::Target>& targets) {
      if (!is_chosen && std::any_of(targets.begin(), targets.end(), devices::is_gpu))
        std::erase_if(targets,
                      [](const auto& target) { return !is_gpu(target) && !is_host(target); });
      for (devices::Target& target : targets)
        target.requested = true;  // no answer without the host
    };
    measure(context, *measurement);
  };
}

}  // namespace

Command sweep_command() {
  return {"sweep", "From what problem size does the GPU pay off?",
          "  gpucheck sweep                      arrays of 1,024 to 64 Mi elements\n"
          "  gpucheck sweep asian                the Monte Carlo job, by its paths\n"
          "  gpucheck sweep --sizes 4096,1M,50M  sizes of your own\n",
          configure_sweep, render::sweep_text};
}

}  // namespace gpucheck::cli
