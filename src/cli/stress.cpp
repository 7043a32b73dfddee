#include "gpucheck/workloads/stress.hpp"

#include <algorithm>
#include <memory>

#include "command.hpp"
#include "device_options.hpp"
#include "flags.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/render/text.hpp"
#include "measurement.hpp"

namespace gpucheck::cli {
namespace {

struct StressRequest {
  devices::Wish wish;
  workloads::Settings settings;
  workloads::stress::Options options;
};

void read_memory_amount(Argument argument, workloads::stress::Options& options) {
  options.memory_share.reset();
  options.memory_bytes.reset();
  if (trimmed(argument.value).ends_with('%')) {
    options.memory_share = parse_percent(argument, 0, 100) / 100;
  } else {
    options.memory_bytes =
        parse_bytes(argument, 1 << 20, UINT64_MAX,
                    "a share such as 90%, or a size of at least 1Mi such as 4Gi");
  }
}

void stress_devices(const Context& context, const StressRequest& request) {
  if (context.options.timeout && context.options.timeout <= request.options.duration)
    throw UsageError("--timeout would end the test early; make it longer than --duration");
  workloads::Sensors sensors(context.supervisor, context.options.sysroot);
  auto targets = find_targets(context, request.wish, devices::Baseline::none);
  if (targets.empty()) return;
  Report& report = context.report;
  note_missing_gpu(request.wish, report);
  devices::keep_distinct(targets, request.wish, report.findings);
  sensors.read_idle();
  workloads::stress::run(
      {request.settings, targets, context.supervisor, report, &sensors}, request.options,
      [&](const std::vector<const Result*>& results, double fraction) {
        context.supervisor.begin("Stressing\n" + render::stress_lines(report, results));
        context.supervisor.advance(fraction);
      });
}

Action configure_stress(CLI::App& app) {
  auto request = std::make_shared<StressRequest>();
  workloads::stress::Options& options = request->options;
  add_device_options(app, request->wish, {.offers_host = false});
  app.option_defaults()->group("Running");
  add_value(app, "--duration", "DURATION", "How long: 30, 60s, 2h (default: 60s)",
            [&](Argument argument) {
              options.duration = parse_duration(argument, Seconds(0.1), std::chrono::hours(1000));
            });
  add_value(app, "--memory", "AMOUNT",
            "How much of the free memory: 50%, 4Gi\n(default: 90%; 25% where it is the host's)",
            [&](Argument argument) { read_memory_amount(argument, options); });
  app.add_flag("--stop-on-error", options.stop_on_error, "End at the first error");
  add_value(
      app, "--max-temperature", "C", "Stop a GPU that gets hotter (default: 90)",
      [&](Argument argument) { options.max_temperature_celsius = parse_real(argument, 20, 120); });
  add_seed_option(app, request->settings);
  return [request](const Context& context) { stress_devices(context, *request); };
}

}  // namespace

Command stress_command() {
  return {"stress", "Does it stay right and fast when hot and full?",
          "  gpucheck stress                                every GPU, for a minute\n"
          "  gpucheck stress --duration 2h --stop-on-error  burn a new card in\n"
          "  gpucheck stress --device 1:0 --memory 50%      leave room for other work\n",
          configure_stress, render::stress_text};
}

}  // namespace gpucheck::cli
