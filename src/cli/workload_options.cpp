#include "workload_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "flags.hpp"
#include "gpucheck/model/arguments.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::cli {

namespace {

std::string group_of(std::string_view workload) { return fmt::format("For {}", workload); }

// "12,288", which could be one size or two.
bool is_grouped_number(std::string_view text) {
  const auto groups = split(text, ",");
  return groups.size() > 1 && groups[0].size() <= 3 &&
         text.find_first_not_of("0123456789,") == std::string_view::npos &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](const auto& group) { return group.size() == 3; });
}

}  // namespace

const Workload* parse_workload(const std::string& name, Mode mode, bool allows_all) {
  std::vector<std::string_view> known;
  for (const Workload* workload : workloads::workloads_for(mode)) {
    if (lower_case(name) == workload->name) return workload;
    known.push_back(workload->name);
  }
  if (allows_all) known.emplace_back("all");
  throw_usage_error(
      {"workload", name},
      fmt::format("give {} or {}", fmt::join(known.begin(), known.end() - 1, ", "), known.back()));
}

Workloads named_workloads(const std::vector<std::string>& names, const app::BenchOptions& options) {
  const Mode mode = options.together ? &Workload::together : &Workload::bench;
  const auto can_run = [&](const Workload* workload) {
    return workload->runs_on_host || options.filter.needs_driver();
  };
  Workloads chosen;
  for (const std::string& name : names) {
    const bool is_all = lower_case(name) == "all";
    const Workload* const one = is_all ? nullptr : parse_workload(name, &Workload::bench, true);
    if (one != nullptr && one->*mode == nullptr)
      throw_usage_error({"workload", name},
                        "it cannot be split across devices; leave out --together");
    if (one != nullptr && !can_run(one))
      throw_usage_error({"workload", name},
                        "it cannot run on the host; select a GPU or another device");
    for (const Workload* workload : is_all ? workloads::workloads_for(mode) : Workloads{one}) {
      if (can_run(workload) && std::ranges::count(chosen, workload) == 0)
        chosen.push_back(workload);
    }
  }
  return chosen;
}

void add_sizes(Argument argument, std::vector<std::uint64_t>& sizes) {
  constexpr std::size_t kMaxSizes = 100;
  const auto items = split(argument.value, ", ");
  if (items.empty()) throw_usage_error(argument, "give counts such as 1Ki,64Ki,4Mi");
  if (is_grouped_number(argument.value))
    throw_usage_error(
        argument,
        "that could be one number or a list; write one size without commas, or repeat the flag "
        "for each");
  for (const std::string& item : items) {
    const std::uint64_t size = parse_count({argument.flag, item}, 1, 1 << 30);
    const auto place = std::ranges::lower_bound(sizes, size);
    if (place == sizes.end() || *place != size) sizes.insert(place, size);
    if (sizes.size() > kMaxSizes)
      throw_usage_error(argument, fmt::format("give at most {} sizes", kMaxSizes));
  }
}

void add_workload_flags(CLI::App& parser, const Workload& workload, Mode mode,
                        runner::Settings& settings) {
  if (workload.flags == nullptr) return;
  parser.option_defaults()->group(mode == &Workload::stress ? "Running" : group_of(workload.name));
  for (const Flag& flag : workload.flags(settings, mode == &Workload::sweep))
    add_flag(parser, flag);
}

void reject_unused_flags(const CLI::App& parser, const Workloads& chosen) {
  for (const Workload& workload : workloads::catalogue()) {
    if (std::ranges::count(chosen, &workload) > 0) continue;
    for (const CLI::Option* option : parser.get_options()) {
      if (option->count() == 0 || option->get_group() != group_of(workload.name)) continue;
      throw UsageError(
          fmt::format("{} is for the workload {}; name that workload, or leave the flag out",
                      option->get_name(), workload.name));
    }
  }
}

}  // namespace gpucheck::cli
