#include <fmt/format.h>

#include <ctime>
#include <map>

#include "escaping.hpp"
#include "gpucheck/render/formats.hpp"
#include "quantities.hpp"

namespace gpucheck::render {
namespace {

struct Metric {
  const char* name;
  const char* help;
};

// By the unit of a quantity.
const std::map<std::string_view, Metric> kMetrics = {
    {kStepsPerSecond, {"steps_per_second", "Monte Carlo steps a second."}},
    {kBytesPerSecond, {"bytes_per_second", "A rate of moving data."}},
    {kOperationsPerSecond, {"operations_per_second", "A rate of arithmetic."}},
    {kSeconds, {"duration_seconds", "The time of a job, or a latency."}},
    {"ratio", {"ratio", "A speedup, or a share of a job or of a limit."}},
    {"bytes", {"memory_bytes", "An amount of memory."}},
    {"celsius", {"temperature_celsius", "A temperature under load."}},
    {"items", {"items", "A number of errors, or the size at which a device breaks even."}}};

class Exposition {
 public:
  using Labels = std::vector<std::pair<const char*, std::string_view>>;

  // With the command on every series, the files of several commands can lie side by side.
  explicit Exposition(std::string_view command) : command_(command) {}

  void set(Metric metric, Labels labels, double value) {
    labels.emplace(labels.begin(), "command", command_);
    std::vector<std::string> pairs;
    for (const auto& [name, text] : labels)
      pairs.push_back(fmt::format("{}=\"{}\"", name, label_text(text)));
    Family& family = families_[metric.name];
    family.help = metric.help;
    family.series[fmt::to_string(fmt::join(pairs, ","))] = value;
  }

  [[nodiscard]] std::string text() const {
    std::string lines;
    for (const auto& [name, family] : families_) {
      lines +=
          fmt::format("# HELP gpucheck_{0} {1}\n# TYPE gpucheck_{0} gauge\n", name, family.help);
      for (const auto& [labels, value] : family.series)
        lines += fmt::format("gpucheck_{}{{{}}} {}\n", name, labels, value);
    }
    return lines;
  }

 private:
  struct Family {
    const char* help = "";
    std::map<std::string, double> series;
  };

  std::string_view command_;
  std::map<std::string, Family> families_;
};

void expose_results(const Report& report, Exposition& metrics) {
  for (const Result& result : report.results) {
    const Exposition::Labels labels = {{"device", result.device},
                                       {"name", device_of(report, result.device).name},
                                       {"workload", result.workload}};
    if (result.status != Outcome::skipped)
      metrics.set({"result_success", "1 if the workload ran on the device and was right."}, labels,
                  result.status == Outcome::pass ? 1 : 0);
    for (const Quantity& quantity : quantities_of(result)) {
      const auto metric = kMetrics.find(quantity.unit);
      if (quantity.size || metric == kMetrics.end()) continue;
      Exposition::Labels own = labels;
      own.emplace_back("figure", quantity.figure);
      metrics.set(metric->second, own, quantity.value);
    }
  }
}

}  // namespace

std::string prometheus(const Report& report) {
  Exposition metrics(report.command);
  metrics.set({"success", "1 if the run passed."}, {}, report.status == Status::pass ? 1 : 0);
  metrics.set({"run_info", "How the run ended."},
              {{"status", name_of(report.status)}, {"version", report.tool_version}}, 1);
  if (std::tm time{};
      ::strptime(report.system.time.c_str(), "%Y-%m-%dT%H:%M:%SZ", &time) != nullptr)
    metrics.set({"run_timestamp_seconds", "When the run began."}, {},
                static_cast<double>(::timegm(&time)));
  if (!report.devices.empty() && !report.omits_devices)
    metrics.set({"gpus", "The GPUs that OpenCL shows."}, {},
                static_cast<double>(count_gpus(report)));
  for (const Device& device : report.devices) {
    metrics.set({"device_info", "A device."},
                {{"device", device.id},
                 {"name", device.name},
                 {"type", name_of(device.type)},
                 {"driver", device.driver_version.value_or("")}},
                1);
  }
  for (const Finding& finding : report.findings) {
    metrics.set({"finding_info", "A finding of the run."},
                {{"code", finding.code},
                 {"severity", name_of(finding.severity)},
                 {"device", finding.device.value_or("")}},
                1);
  }
  expose_results(report, metrics);
  for (const Outlier& outlier : report.comparison.outliers) {
    metrics.set({"outlier_ratio", "A slow device's speed over that of its group."},
                {{"hostname", outlier.hostname},
                 {"device", outlier.device},
                 {"workload", outlier.workload}},
                outlier.ratio);
  }
  for (const ComparedRun& run : report.comparison.runs) {
    if (run.has_failed || run.lacks_gpu)
      metrics.set({"node_failure", "1 for a node that failed or lacks a GPU."},
                  {{"hostname", run.hostname}}, 1);
  }
  return metrics.text();
}

}  // namespace gpucheck::render
