#pragma once

// Files that a command reads must not be replaced by its --output, not even by a refusal. So a
// command looks at them before anything else.

#include <string_view>

#include "command.hpp"
#include "quantities.hpp"

namespace gpucheck::cli {

bool is_output(const Context& context, std::string_view path);

/// Throws UsageError if --output names this file too.
void keep_from_output(const Context& context, Argument file);

}  // namespace gpucheck::cli
