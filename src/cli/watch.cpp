#include <memory>

#include "command.hpp"
#include "flags.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/render/readings.hpp"
#include "watching.hpp"

namespace gpucheck::cli {
namespace {

void watch(const Context& context, WatchOptions options) {
  using render::Format;
  const bool has_command = context.options.trailing.has_value();
  if (const Format format = context.options.format.value_or(Format::text); !has_command) {
    if (format != Format::text && format != Format::json && format != Format::csv)
      throw UsageError("without a command, watch writes text, json or csv");
    options.csv = options.csv || format == Format::csv;
  }
  if (has_command && context.options.trailing->empty()) throw UsageError("give a command after --");
  if (has_command && (options.count || options.csv))
    throw UsageError("--count and --csv are for watching without a command");
  if (!has_command && options.require_gpu)
    throw UsageError("--require-gpu needs a command: watch --require-gpu -- COMMAND");
  if (options.csv && context.options.is_json())
    throw UsageError("give either --csv or --json, not both");
  has_command ? watch_program(context, options) : watch_sensors(context, options);
}

Action configure_watch(CLI::App& app) {
  auto options = std::make_shared<WatchOptions>();
  app.option_defaults()->group("Watching");
  add_value(app, "--interval", "DURATION", "Between samples (default: 1s; 100ms\nwith a command)",
            [options](Argument argument) {
              options->interval = parse_duration(argument, Seconds(0.02), std::chrono::hours(24));
            });
  add_value(app, "--count", "N", "Stop after N samples", [options](Argument argument) {
    options->count = parse_count(argument, 1, 1'000'000'000'000);
  });
  app.add_flag("--csv", options->csv, "One CSV row for each GPU and sample");
  app.add_flag("--require-gpu", options->require_gpu,
               "Exit 5 if the command succeeds and no use\nof a GPU was seen");
  return [options](const Context& context) { watch(context, *options); };
}

}  // namespace

Command watch_command() {
  return {"watch",
          "How loaded is the GPU? Does this program use it?",
          "  gpucheck watch                       a live view of every GPU\n"
          "  gpucheck watch --csv > load.csv      a row a second\n"
          "  gpucheck watch -- python train.py    like `time`, for the GPU\n",
          configure_watch,
          render::watch_text,
          true};
}

}  // namespace gpucheck::cli
