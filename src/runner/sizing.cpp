#include "gpucheck/runner/sizing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpucheck::runner {

std::size_t LaunchSizer::next(std::size_t remaining) const {
  // Equal parts, because a small last launch would leave most of the device idle.
  const std::size_t launches = std::max<std::size_t>((remaining + size_ - 1) / size_, 1);
  const std::size_t part = (remaining + launches - 1) / launches;
  return std::min(remaining, (part + granule_ - 1) / granule_ * granule_);
}

void LaunchSizer::observe(std::size_t items, Seconds elapsed) {
  // Half the limit of 100 ms, for a device that slows down between launches.
  constexpr Seconds kTarget(0.05);
  // One implausibly quick launch must not lead to a huge one.
  constexpr double kMaxGrowth = 8;

  const double growth = elapsed * kMaxGrowth > kTarget ? kTarget / elapsed : kMaxGrowth;
  const auto fitting = static_cast<std::size_t>(static_cast<double>(items) * growth);
  const std::size_t size = std::max(granule_, fitting / granule_ * granule_);
  size_ = elapsed > kTarget ? size : std::max(size_, size);
}

void RoundSizer::observe(Seconds elapsed) {
  constexpr double kMinOverheads = 10;
  constexpr Seconds kMaxForOverhead(0.04);

  shortest_ = std::min(shortest_, elapsed);
  // Some drivers finish compiling in the first launch, so its time says nothing.
  if (std::exchange(is_first_, false) || is_settled_) return;
  const Seconds target = std::max(target_, std::min(kMinOverheads * shortest_, kMaxForOverhead));
  const double factor = target / elapsed;
  const bool is_long = factor < 1.5 || rounds_ == max_rounds_;
  // Require two long launches in a row, since one may only have waited for another program's
  // kernel.
  is_settled_ = std::exchange(was_long_, is_long) && is_long;
  if (is_long) return;
  rounds_ =
      std::min(static_cast<unsigned>(std::ceil(rounds_ * std::min(factor, 8.0))), max_rounds_);
}

std::optional<Chunk> ChunkScheduler::take(double rate, double total_rate) {
  if (pending_.empty()) return std::nullopt;
  double left = 0;
  for (const Chunk& chunk : pending_) left += static_cast<double>(chunk.count);
  const Seconds until_end(left / total_rate);
  // A third, because a device holds two chunks at a time and rates are only estimates.
  const Seconds slice = rate < total_rate ? std::max(until_end / 3, limits_.shortest) : until_end;
  const double fitting = std::ceil(rate * std::min({slice, until_end, limits_.longest}).count());

  Chunk& rest = pending_.back();
  const Chunk chunk{rest.first, std::clamp<std::uint64_t>(static_cast<std::uint64_t>(fitting), 1,
                                                          std::min(rest.count, limits_.max_items))};
  rest = {rest.first + chunk.count, rest.count - chunk.count};
  if (rest.count == 0) pending_.pop_back();
  return chunk;
}

}  // namespace gpucheck::runner
