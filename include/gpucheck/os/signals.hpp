#pragma once

#include <optional>

namespace gpucheck::os {

/// From here on SIGINT and SIGTERM are noted instead of fatal, and writing to a closed pipe or
/// past a size limit is an error instead of a signal. A second signal a second later is fatal.
void catch_stop_signals();

/// The first of SIGINT and SIGTERM that arrived.
std::optional<int> stop_signal();

}  // namespace gpucheck::os
