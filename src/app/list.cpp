#include <algorithm>

#include "survey.hpp"

namespace gpucheck::app {

Report list(const Invocation& invocation, const devices::DeviceFilter& filter,
            bool with_properties) {
  return execute(invocation, ListPayload(), [&](const Context& context, ListPayload&) {
    Survey survey(context, filter,
                  {.baseline = devices::Baseline::host, .discovery = {with_properties, true}});
    survey.judge();
    const Targets& targets = survey.targets();
    // List the requested devices, or every device if none matches.
    if (targets.empty()) return;
    Report& report = context.report;
    const std::size_t gpus = count_gpus(report);
    std::erase_if(report.devices,
                  [&](const Device& device) { return !devices::is_requested(device.id, targets); });
    if (filter.selectors == std::vector<devices::Selector>{devices::AllDevices()} &&
        !filter.is_narrowed())
      return;
    if (report.apis && !filter.wants_every_gpu())
      std::erase_if(*report.apis, [](const ApiStatus& status) { return !status.required; });
    report.omits_devices = report.omits_devices || count_gpus(report) < gpus;
    std::erase_if(report.platforms, [&](const Platform& platform) {
      return std::ranges::none_of(report.devices, [&](const Device& device) {
        return device.id.api == kPlatformApi && device.id.platform == platform.index;
      });
    });
  });
}

}  // namespace gpucheck::app
