#include "gpucheck/analysis/comparer.hpp"

#include <algorithm>
#include <map>

#include "gpucheck/model/statistics.hpp"
#include "kept_run.hpp"

namespace gpucheck::analysis {

namespace {

void judge_nodes(const std::vector<KeptRun>& runs, Report& report) {
  std::map<std::string, std::vector<double>> counts;
  for (const KeptRun& run : runs) {
    if (run.facts.gpus > 0) counts[run.gpu_model].push_back(run.facts.gpus);
  }
  std::map<std::string, double> usual;
  for (const auto& [model, its_counts] : counts) usual[model] = median(its_counts);
  for (const KeptRun& run : runs) {
    ComparedRun& facts = report.comparison.runs.emplace_back(run.facts);
    facts.lacks_gpu = run.has_looked_for_gpus &&
                      (facts.gpus > 0 ? facts.gpus < usual.at(run.gpu_model) : !counts.empty());
  }
  if (counts.empty())
    report.findings.push_back(
        {.code = "no_gpu", .severity = Severity::warning, .cause = "None of the runs had a GPU."});
}

}  // namespace

Comparer::Comparer() = default;
Comparer::~Comparer() = default;

void Comparer::add(std::string source, const Report& run) {
  KeptRun& kept = runs_.emplace_back();
  kept.facts = {.source = std::move(source),
                .time = run.system.time,
                .summary = run.summary,
                .has_failed = run.status != Status::pass,
                .gpus = static_cast<unsigned>(count_gpus(run))};
  kept.machine = machine_name(run.system);
  kept.facts.hostname = kept.machine.value_or(kept.facts.source);
  for (const Device& device : run.devices) {
    if (device.type == DeviceType::gpu) kept.gpu_model = device.name;
  }
  // A watch lists no OpenCL devices either, nor does an older release's run on the host alone.
  kept.has_looked_for_gpus =
      kept.facts.has_failed ||
      (!run.omits_devices && (!run.platforms.empty() || run.devices.size() > 1));
  kept.entries = entries_of(run);
}

void Comparer::conclude(double tolerance, Report& report) const {
  judge_nodes(runs_, report);
  const bool is_pair = runs_.size() == 2;
  if (is_pair) pair_up(runs_[0], runs_[1], tolerance, report);
  // Two runs of one machine are a before and an after, of which either may be the slower.
  if (!is_pair || runs_[0].machine != runs_[1].machine) find_outliers(runs_, tolerance, report);
  const Comparison& comparison = report.comparison;
  const bool has_trouble =
      std::any_of(comparison.runs.begin(), comparison.runs.end(),
                  [](const ComparedRun& run) { return run.has_failed || run.lacks_gpu; });
  if (has_trouble || !comparison.outliers.empty()) escalate(report, Status::below_expectation);
}

}  // namespace gpucheck::analysis
