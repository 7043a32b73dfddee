#include "result_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "names.hpp"
#include "readings.hpp"

namespace gpucheck::render {
namespace {

std::vector<std::string> speed_ratios(const Result& result, const Result& other) {
  std::vector<std::string> ratios;
  if (result.seconds.total) {
    if (result.throughput && other.throughput)
      ratios.push_back(fmt::format("{:.2f}x", result.throughput->value / other.throughput->value));
    return ratios;
  }
  for (const Metric& own : result.figures) {
    for (const Metric& same : other.figures) {
      if (own.name == same.name && own.value && same.value)
        ratios.push_back(
            fmt::format("{} {:.2f}x", metric_label(result, own), own.speed_ratio_to(*same.value)));
    }
  }
  return ratios;
}

}  // namespace

const Result* leading_result(const Results& results) {
  for (const Result* result : results) {
    if (result->status == Outcome::pass && result->requested) return result;
  }
  return nullptr;
}

void add_job_fields(const Results& results, Terms terms, Blocks& out) {
  for (const Result* result : results) {
    const auto job = workloads::workload_named(result->workload).job_info(*result);
    if (job.title.empty()) continue;
    out.field("Job", job.title);
    if (terms == Terms::shown && !job.terms.empty()) out.field("Option", job.terms);
    break;
  }
  for (const Result* result : results) {
    if (result->status == Outcome::skipped && result->requested && result->reason)
      out.field("Not run", fmt::format("{}: {}", result->device, *result->reason));
  }
}

void add_check_fields(const Results& results, Blocks& out) {
  const Result* leader = leading_result(results);
  if (leader == nullptr) return;
  const auto claim = workloads::workload_named(leader->workload).check_claim;
  std::vector<std::string> passed;
  for (const Check& check : leader->checks) {
    if (check.status == CheckStatus::pass) passed.push_back(claim(check));
  }
  out.field("Checked", joined(passed, "; "));
  if (leader->share && !leader->job.is_null())
    out.field("", "on a sample of the chunks; --verbose gives the counts");
  for (const Check& check : leader->checks) {
    const std::string doubt = fmt::format("whether {}: {}", claim(check), check.detail);
    if (check.status == CheckStatus::inconclusive) out.field("Undecided", doubt);
    if (check.status == CheckStatus::not_run && leader->device != kHostId)
      out.field("Not checked", doubt);
  }
}

void add_sensor_fields(const Results& results, Blocks& out) {
  const auto is_read = [](const Result* result) { return result->idle && result->loaded; };
  const bool has_several = std::ranges::count_if(results, is_read) > 1;
  std::vector<std::string> idle;
  std::vector<std::string> loaded;
  for (const Result* result : results) {
    if (!is_read(result)) continue;
    const std::string which = has_several ? to_string(result->device) + ": " : "";
    const auto throttle = throttle_text(*result->loaded);
    idle.push_back(which + brief_readings(*result->idle));
    loaded.push_back(which + brief_readings(*result->loaded) + (throttle ? ", " + *throttle : ""));
  }
  out.field("Before", idle);
  out.field("Under load", loaded);
}

void add_reference_fields(const Results& results, Detail detail, Blocks& out) {
  const Result* leader = leading_result(results);
  if (leader == nullptr) return;
  if (leader->speedup)
    out.field("Speedup",
              fmt::format("against the fastest CPU result ({}){}", leader->speedup->against,
                          detail == Detail::verbose ? "" : ", rounded for noise"));
  std::vector<std::string> peaks;
  for (const Result* result : results) {
    if (const auto& rate = result->throughput; rate && rate->share_of_limit)
      peaks.push_back(fmt::format("{} reaches {:.0f}% of the {} that is possible in theory",
                                  result->device, 100 * *rate->share_of_limit,
                                  quantity_text(rate->limit, rate->unit, kThroughput)));
  }
  const double healthy = workloads::workload_named(leader->workload).healthy_fraction;
  if (!peaks.empty() && healthy > 0)
    peaks.push_back(fmt::format("no card reaches 100%; {:.0f}% or more is normal", 100 * healthy));
  out.field("Peak", peaks);
}

void add_ratio_fields(const Report& report, const Results& results, Blocks& out) {
  std::vector<std::string> baselines;
  for (const Result* result : results) {
    if (result->baseline_ratio)
      baselines.push_back(fmt::format("{} runs at {:.0f}% of the saved run's speed{}",
                                      result->device, 100 * *result->baseline_ratio,
                                      result->figures.size() > 1 ? ", in its weakest figure" : ""));
  }
  out.field("Baseline", baselines);
  for (const Result* result : results) {
    for (const Result* other : results) {
      if (device_of(report, result->device).same_as != other->device ||
          result->device.api == other->device.api || result->status != Outcome::pass ||
          other->status != Outcome::pass)
        continue;
      out.field(apis::title_of(result->device.api),
                fmt::format("speed of {} over {}: {}", result->device, other->device,
                            fmt::join(speed_ratios(*result, *other), ", ")));
    }
  }
}

}  // namespace gpucheck::render
