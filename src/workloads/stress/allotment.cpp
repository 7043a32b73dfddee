#include "allotment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpucheck/worker/failure.hpp"
#include "patterns.hpp"

namespace gpucheck::workloads::stress {

StressRecord allot_memory(const Options& options, const Room& room,
                          const std::optional<GpuReadings>& idle, std::ptrdiff_t devices_on_host) {
  // The host's memory is shared with everything else that runs there.
  const double usual_share = room.shares_host_memory ? 0.25 : 0.9;
  auto free = static_cast<double>(room.memory_bytes);
  if (room.shares_host_memory) {
    free /= static_cast<double>(devices_on_host);
  } else if (idle && idle->memory_used_bytes.value) {
    // On a part of a card, the sensors speak of the whole.
    const bool is_whole = idle->memory_total_bytes.value.value_or(free) < 1.25 * free;
    if (is_whole) free = std::max(free - *idle->memory_used_bytes.value, 0.0);
  }
  const double wanted = options.memory_bytes ? static_cast<double>(*options.memory_bytes)
                                             : free * options.memory_share.value_or(usual_share);
  if (wanted > free || (free == 0 && options.memory_share != 0.0)) {
    throw worker::Failed({.cause = worker::Failure::Cause::refused_input,
                          .detail = fmt::format("--memory: only {:.0f} MiB are free",
                                                std::floor(free / kGrainBytes))});
  }
  return {
      .free_bytes = static_cast<std::uint64_t>(free),
      .wanted_bytes = static_cast<std::uint64_t>(std::ceil(wanted / kGrainBytes)) * kGrainBytes};
}

}  // namespace gpucheck::workloads::stress
