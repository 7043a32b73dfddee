#include "gpucheck/model/report.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace gpucheck {

std::string_view version() { return GPUCHECK_VERSION; }

void escalate(Report& report, Status status) { report.status = std::max(report.status, status); }

void add_once(Report& report, Finding finding) {
  const auto is_same = [&](const Finding& other) {
    return other.code == finding.code && other.cause == finding.cause &&
           other.device == finding.device;
  };
  if (std::none_of(report.findings.begin(), report.findings.end(), is_same))
    report.findings.push_back(std::move(finding));
}

std::string_view name_of(Status status) {
  return std::array{"pass",         "below_expectation", "no_device",  "driver_failure",
                    "wrong_result", "usage_error",       "interrupted"}
      .at(static_cast<std::size_t>(status));
}

std::optional<std::string> machine_name(const System& system) {
  return system.node ? system.node : system.hostname;
}

std::size_t count_gpus(const Report& report) {
  return std::count_if(report.devices.begin(), report.devices.end(), [](const Device& device) {
    return device.type == DeviceType::gpu && !device.same_as;
  });
}

std::string leading_workload(const Report& report) {
  const auto leader = std::min_element(report.results.begin(), report.results.end(),
                                       [](const Result& one, const Result& other) {
                                         return std::pair(one.workload != kAsian, !one.speedup) <
                                                std::pair(other.workload != kAsian, !other.speedup);
                                       });
  return leader != report.results.end() ? leader->workload : "";
}

bool has_finding(const Report& report, std::string_view code) {
  return std::any_of(report.findings.begin(), report.findings.end(),
                     [&](const Finding& finding) { return finding.code == code; });
}

const Device& device_of(const Report& report, std::string_view id) {
  const auto found = std::find_if(report.devices.begin(), report.devices.end(),
                                  [&](const Device& device) { return device.id == id; });
  if (found == report.devices.end()) throw std::out_of_range("no device " + std::string(id));
  return *found;
}

}  // namespace gpucheck
