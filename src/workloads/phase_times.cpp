#include "phase_times.hpp"

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::workloads {

SweepPoint point_from(std::uint64_t size, const PhaseTimes& times,
                      std::optional<unsigned> threads) {
  const double total = median(times.total);
  if (threads) return {size, std::nullopt, total, std::nullopt, total, threads};
  return {size, median(times.upload), median(times.kernel), median(times.download), total};
}

void add_point(std::vector<SweepPoint>& points, const SweepPoint& point) {
  if (points.empty() || points.back().size != point.size) {
    points.push_back(point);
  } else if (point.total_seconds < points.back().total_seconds) {
    points.back() = point;
  }
}

}  // namespace gpucheck::workloads
