#include <algorithm>
#include <memory>

#include "command.hpp"
#include "device_options.hpp"
#include "gpucheck/render/text.hpp"

namespace gpucheck::cli {
namespace {

void list_devices(const Context& context, const devices::Wish& wish) {
  const auto targets =
      find_targets(context, wish, devices::Baseline::host, context.options.verbose);
  // What was asked for, or everything if that is not there.
  if (targets.empty()) return;
  Report& report = context.report;
  const std::size_t gpus = count_gpus(report);
  std::erase_if(report.devices, [&](const Device& device) {
    return std::none_of(targets.begin(), targets.end(), [&](const devices::Target& target) {
      return target.requested && target.device.id == device.id;
    });
  });
  if (wish.names == std::vector<std::string>{"all"} && !wish.is_narrowed()) return;
  report.omits_devices = report.omits_devices || count_gpus(report) < gpus;
  std::erase_if(report.platforms, [&](const Platform& platform) {
    return std::none_of(report.devices.begin(), report.devices.end(), [&](const Device& device) {
      const auto index = parse_device_id(device.id);
      return index && index->platform == platform.index;
    });
  });
}

Action configure_list(CLI::App& app) {
  auto wish = std::make_shared<devices::Wish>();
  add_device_options(app, *wish, {"all"});
  return [wish](const Context& context) { list_devices(context, *wish); };
}

}  // namespace

Command list_command() {
  return {"list", "Which platforms and devices are there?",
          "  gpucheck list                          every device, with its id\n"
          "  gpucheck list --device 1:0 --verbose   every property of one\n",
          configure_list, render::list_text};
}

}  // namespace gpucheck::cli
