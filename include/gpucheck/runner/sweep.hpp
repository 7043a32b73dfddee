#pragma once

#include <optional>
#include <vector>

#include <array>
#include "gpucheck/model/json.hpp"
#include "gpucheck/runner/worker_group.hpp"

namespace gpucheck::runner {

/// Each run's seconds at one size, by the host's clock.
struct PhaseTimes {
  std::vector<double> upload, kernel, download, total;
};

GPUCHECK_JSON_STRUCT(PhaseTimes, upload, kernel, download, total)

inline constexpr std::array kPhases = {&PhaseTimes::upload, &PhaseTimes::kernel,
                                       &PhaseTimes::download, &PhaseTimes::total};

/// `threads` is set only for the host, which has no transfers.
SweepPoint point_from(std::uint64_t size, const PhaseTimes& times, std::optional<unsigned> threads);

/// If the last point has the same size, keeps the faster of the two.
void add_point(std::vector<SweepPoint>& points, const SweepPoint& point);

/// Passes the device, with its break-even against the host if that has run.
void conclude_sweep(WorkerGroup& workers, DeviceRun& run);

}  // namespace gpucheck::runner
