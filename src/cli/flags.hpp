#pragma once

#include <CLI/App.hpp>
#include <functional>
#include <string>

#include "quantities.hpp"

namespace gpucheck::cli {

/// Adds a flag that takes one value. `take` sees every value given, in order, so the last one wins
/// unless it collects them.
CLI::Option* add_value(CLI::App& app, const std::string& names, const std::string& value_name,
                       const std::string& help, std::function<void(Argument)> take);

}  // namespace gpucheck::cli
