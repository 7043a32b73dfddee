#pragma once

#include <CLI/App.hpp>
#include <functional>
#include <string>

#include "gpucheck/devices/selection.hpp"
#include "gpucheck/model/arguments.hpp"

namespace gpucheck::cli {

void add_flag(CLI::App& parser, const Flag& flag);

/// Adds a flag that takes one value. `take` sees every value given, in order, so the last one wins
/// unless it collects them. The shells' completions offer what its option_text() lists.
CLI::Option* add_value(CLI::App& parser, const std::string& names, const std::string& value_name,
                       const std::string& help, std::function<void(Argument)> take);

struct DeviceChoice {
  std::string default_kind = "gpu";  ///< the kind that the command takes when none is named
  std::string default_help;          ///< for --help, if the default needs more words
  bool offers_host = true;
};

/// --device, --api, -p and -d.
void add_device_options(CLI::App& parser, devices::DeviceFilter& filter,
                        const DeviceChoice& choice);

/// Stores the percentage as a fraction.
void add_tolerance_option(CLI::App& parser, std::optional<double>& tolerance);

}  // namespace gpucheck::cli
