#pragma once

#include <optional>

#include "gpucheck/workloads/stress.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::stress {

/// A new record with the memory that is free and that is to be tested. `devices_on_host` share the
/// host's. Throws worker::Failed if more is wanted than is free.
StressRecord allot_memory(const Options& options, const Room& room,
                          const std::optional<GpuReadings>& idle, std::ptrdiff_t devices_on_host);

}  // namespace gpucheck::workloads::stress
