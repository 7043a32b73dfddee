#pragma once

// The two forms of `watch`.

#include <cstdint>
#include <optional>

#include "command.hpp"

namespace gpucheck::cli {

struct WatchOptions {
  std::optional<Seconds> interval;
  std::optional<std::uint64_t> count;
  bool csv = false;
  bool require_gpu = false;
};

void watch_sensors(const Context& context, const WatchOptions& options);
void watch_program(const Context& context, const WatchOptions& options);

}  // namespace gpucheck::cli
