#include "shared_options.hpp"

#include "flags.hpp"
#include "gpucheck/model/report.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::cli {

void add_shared_options(CLI::App& app, SharedOptions& options) {
  app.option_defaults()->group("Output and limits");
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("-v,--version", "gpucheck " + std::string(version()), "Show the version");
  app.add_flag("--json", options.json, "Print one JSON document instead of text");
  add_value(app, "--output", "FILE", "Also write the result to FILE; JSON if *.json",
            [&](Argument argument) { options.output = argument.value; });
  app.add_flag("-q,--quiet", options.quiet, "Print no text and no progress");
  app.add_flag("--verbose", options.verbose, "Show every detail");
  add_value(app, "--color", "WHEN", "auto, always or never", [&](Argument argument) {
    const std::string when = lower_case(argument.value);
    if (when != "auto" && when != "always" && when != "never") {
      refuse(argument, "give auto, always or never");
    }
    options.color = when == "auto" ? std::nullopt : std::optional(when == "always");
  });
  add_value(
      app, "--timeout", "DURATION", "Limit the whole command: 5, 5s, 2m", [&](Argument argument) {
        options.timeout = parse_duration(argument, Seconds(0.001), std::chrono::hours(10'000));
      });
  add_value(app, "--sysroot", "DIR", "Read /sys, /proc and /dev under DIR", [&](Argument argument) {
    options.sysroot = argument.value;
    std::error_code unreadable;
    if (!is_directory(options.sysroot, unreadable))
      refuse(argument, "give a directory that exists");
  });
}

}  // namespace gpucheck::cli
