#pragma once

#include <optional>
#include <vector>

#include "gpucheck/model/json.hpp"

namespace gpucheck::workloads {

/// Each run's seconds at one size, by the host's clock.
struct PhaseTimes {
  std::vector<double> upload, kernel, download, total;
};

GPUCHECK_JSON_STRUCT(PhaseTimes, upload, kernel, download, total)

/// `threads` marks the host's times, which have no transfers.
SweepPoint point_from(std::uint64_t size, const PhaseTimes& times, std::optional<unsigned> threads);

/// Of two points at the same size, the faster stays.
void add_point(std::vector<SweepPoint>& points, const SweepPoint& point);

}  // namespace gpucheck::workloads
