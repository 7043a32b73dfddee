#pragma once

#include "command.hpp"
#include "quantities.hpp"

namespace gpucheck::cli {

/// Throws UsageError if --output names this file too, and keeps that refusal out of it.
void keep_from_output(const Context& context, Argument file);

}  // namespace gpucheck::cli
