#pragma once

#include <optional>

namespace gpucheck::os {

/// From here on SIGINT and SIGTERM are noted instead of fatal, and writing to a closed pipe or
/// past a size limit is an error instead of a signal. A second signal a second later is fatal.
void catch_stop_signals();

/// Notes this signal too, from here on.
void also_stop_on(int signal);

/// Whether this process inherited the signal as ignored.
bool was_ignored(int signal);

/// The first of those signals that arrived.
std::optional<int> stop_signal();

}  // namespace gpucheck::os
