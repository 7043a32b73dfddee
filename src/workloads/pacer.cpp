#include "pacer.hpp"

#include <algorithm>

namespace gpucheck::workloads {

std::size_t Pacer::next(std::size_t remaining) const {
  // Equal parts, because a small last launch would leave most of the device idle.
  const std::size_t launches = std::max<std::size_t>((remaining + size_ - 1) / size_, 1);
  const std::size_t part = (remaining + launches - 1) / launches;
  return std::min(remaining, (part + granule_ - 1) / granule_ * granule_);
}

void Pacer::observe(std::size_t items, Seconds elapsed) {
  // Half the limit of 100 ms, for a device that slows down between launches.
  constexpr Seconds kAim(0.05);
  // One implausibly quick launch must not lead to a huge one.
  constexpr double kMostGrowth = 8;

  const double growth = elapsed * kMostGrowth > kAim ? kAim / elapsed : kMostGrowth;
  const auto fitting = static_cast<std::size_t>(static_cast<double>(items) * growth);
  const std::size_t size = std::max(granule_, fitting / granule_ * granule_);
  size_ = elapsed > kAim ? size : std::max(size_, size);
}

}  // namespace gpucheck::workloads
