#pragma once

#include "gpucheck/model/report.hpp"

namespace gpucheck::analysis {

/// What a gate has to say, and of which workload on the finding's device; empty if of none.
struct GateFinding {
  Finding finding;
  std::string workload;
};

/// The fix for a device that is slower than a gate allows.
inline constexpr const char* kSlowDeviceFix =
    "Run it again while nothing else uses the device. If it stays slow, this shows its clocks, "
    "power limit, link and health:\n$ gpucheck report";

/// Of --min-share: an error for each miss, and notes.
std::vector<GateFinding> share_findings(double least, const Report& report);

}  // namespace gpucheck::analysis
