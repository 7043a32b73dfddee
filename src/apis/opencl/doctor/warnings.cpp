#include <fmt/format.h>

#include <algorithm>
#include "rules.hpp"
#include "vendors.hpp"

namespace gpucheck::doctor::opencl {
namespace {

void add_misleading_devices(const Evidence& evidence, std::vector<Finding>& findings) {
  const auto first_of = [&](DeviceType type) {
    return std::ranges::find_if(evidence.devices,
                                [&](const Device& device) { return device.type == type; });
  };
  const auto gpu = first_of(DeviceType::gpu);
  const auto simulator = first_of(DeviceType::simulator);
  if (gpu == evidence.devices.end() && simulator != evidence.devices.end()) {
    findings.push_back({Code::simulator_only,
                        Severity::note,
                        Certainty::proven,
                        simulator->name + " may report itself as a GPU, but it runs on the CPU.",
                        {},
                        {},
                        simulator->id});
  } else if (gpu != evidence.devices.end() && !gpu->isolated_driver && gpu->id.platform != 0) {
    findings.push_back(
        {Code::gpu_not_first,
         Severity::note,
         Certainty::proven,
         fmt::format(
             "A program that uses the first platform will miss the GPU, which is device {}.",
             gpu->id),
         {},
         {},
         gpu->id});
  }
}

}  // namespace

std::vector<Finding> warnings(const Evidence& evidence) {
  std::vector<Finding> findings = registration_warnings(evidence);
  add_misleading_devices(evidence, findings);
  return findings;
}

}  // namespace gpucheck::doctor::opencl
