#include "gpucheck/model/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck {
namespace {

// The rising sequence that is nearest by least squares: neighbours that fall share their mean.
std::vector<double> rising_fit(std::vector<double> values) {
  std::vector<std::size_t> starts;  // of runs of equal values
  for (std::size_t last = 0; last < values.size(); ++last) {
    std::size_t start = last;
    while (start > 0 && values[start - 1] > values[start]) {
      const std::size_t earlier = starts.back();
      starts.pop_back();
      const double mean = std::lerp(
          values[earlier], values[start],
          static_cast<double>(last + 1 - start) / static_cast<double>(last + 1 - earlier));
      for (std::size_t i = earlier; i <= last; ++i) values[i] = mean;
      start = earlier;
    }
    starts.push_back(start);
  }
  return values;
}

// `leads` are logarithms of the host's time over the device's. Fitting them first lets a stray
// point move the crossing a little, instead of making a new one.
std::optional<std::uint64_t> crossing(const std::vector<std::uint64_t>& sizes,
                                      const std::vector<double>& leads) {
  const double clear_lead = std::log(1.1);
  const std::vector<double> fit = rising_fit(leads);
  if (fit.back() < clear_lead || leads.back() <= 0) return std::nullopt;
  const std::size_t ahead = std::upper_bound(fit.begin(), fit.end(), 0.0) - fit.begin();
  if (ahead == 0) return sizes[0];
  const auto below = static_cast<double>(sizes[ahead - 1]);
  const double way = fit[ahead - 1] / (fit[ahead - 1] - fit[ahead]);
  const double size = below * std::pow(static_cast<double>(sizes[ahead]) / below, way);
  return std::clamp(to_two_digits(size), sizes[ahead - 1] + 1, sizes[ahead]);
}

}  // namespace

std::optional<BreakEven> break_even(std::span<const SweepPoint> device,
                                    std::span<const SweepPoint> host) {
  std::vector<std::uint64_t> sizes;
  std::vector<double> total_leads;
  std::vector<double> kernel_leads;
  for (const SweepPoint& point : device) {
    const SweepPoint* rival = point_at(host, point.size);
    if (rival == nullptr) continue;
    sizes.push_back(point.size);
    total_leads.push_back(std::log(rival->total_seconds / point.total_seconds));
    kernel_leads.push_back(std::log(rival->total_seconds / point.kernel_seconds));
  }
  if (sizes.empty()) return std::nullopt;
  const SweepPoint& last = device.back();
  const double transfers = last.transfer_seconds();
  return BreakEven{crossing(sizes, total_leads), crossing(sizes, kernel_leads),
                   transfers > last.kernel_seconds ? "transfer" : "kernel"};
}

const SweepPoint* point_at(std::span<const SweepPoint> points, std::uint64_t size) {
  const auto found = std::find_if(points.begin(), points.end(),
                                  [&](const SweepPoint& point) { return point.size == size; });
  return found == points.end() ? nullptr : &*found;
}

}  // namespace gpucheck
