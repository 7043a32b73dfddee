#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "kept_run.hpp"

namespace gpucheck::analysis {

Finding unlike(const std::string& workload, const std::set<std::string>& jobs) {
  constexpr std::size_t kMostListed = 10;
  Finding finding{
      .code = "unlike_jobs",
      .severity = Severity::warning,
      .cause = fmt::format(
          "The runs have {} different jobs of {}, which are not compared with each other.",
          jobs.size(), workload),
      .fix = "Give every run the same flags."};
  for (const std::string& job : jobs) {
    if (finding.evidence.size() < kMostListed) finding.evidence.push_back(shortened(job, 200));
  }
  return finding;
}

Finding sized_apart(std::uint64_t least, std::uint64_t most) {
  return {.code = "unlike_jobs",
          .severity = Severity::note,
          .cause = fmt::format(
              "The jobs of asian were sized to between {} and {} paths; their rates were compared.",
              least, most),
          .fix = "For the very same job, give every run --paths."};
}

void pair_up(const KeptRun& one, const KeptRun& other, double tolerance, Report& report) {
  const std::vector<Entry>& firsts = one.entries;
  const std::vector<Entry>& seconds = other.entries;
  const auto matches = counterparts(firsts, seconds, true);
  const auto label = [](const Entry& entry) { return entry.device + ' ' + entry.model; };
  std::vector<Pairing>& pairs = report.comparison.pairs;
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    const Entry& first = firsts[i];
    Pairing& pair = pairs.emplace_back(Pairing{
        first.workload, first.speed.figure, first.speed.unit, label(first), {}, first.speed.value});
    const Entry* second = matches[i];
    if (second == nullptr) continue;
    pair.second_device = label(*second);
    pair.second = second->speed.value;
    if (!first.is_like(*second)) {
      add_once(report, unlike(first.workload, {first.job, second->job}));
      continue;
    }
    if (is_far_apart(first.paths, second->paths))
      add_once(report, sized_apart(std::min(first.paths, second->paths),
                                   std::max(first.paths, second->paths)));
    for (ComparedRun& run : report.comparison.runs) run.was_compared = true;
    pair.ratio = second->speed.over(first.speed.value);
    pair.is_notable = is_slower(std::min(*pair.ratio, 1 / *pair.ratio), tolerance,
                                first.speed.noise, second->speed.noise);
  }
  for (const Entry& second : seconds) {
    if (std::count(matches.begin(), matches.end(), &second) == 0)
      pairs.push_back({second.workload,
                       second.speed.figure,
                       second.speed.unit,
                       {},
                       label(second),
                       {},
                       second.speed.value});
  }
}

}  // namespace gpucheck::analysis
