#include "gpucheck/runner/sizing.hpp"

#include <numeric>

#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("devices of different speeds finish together, and every item is assigned once",
          "[together]") {
  const std::vector<double> rates =
      GENERATE(std::vector{1e6, 1e4}, std::vector{5e4, 5e4, 3e5}, std::vector{1e5});
  const double total_rate = std::accumulate(rates.begin(), rates.end(), 0.0);
  constexpr std::uint64_t kItems = 1'000'003;
  runner::ChunkScheduler scheduler(kItems, {Seconds(0.002), Seconds(0.2), 100'000});
  std::vector<double> free_at(rates.size());
  std::uint64_t next = 0;
  for (;;) {
    const std::size_t taker = std::min_element(free_at.begin(), free_at.end()) - free_at.begin();
    const auto chunk = scheduler.take(rates[taker], total_rate);
    if (!chunk) break;
    REQUIRE(chunk->first == next);
    REQUIRE(chunk->count <= 100'000);
    next += chunk->count;
    free_at[taker] += static_cast<double>(chunk->count) / rates[taker];
  }
  CHECK(next == kItems);
  CHECK(*std::max_element(free_at.begin(), free_at.end()) < 1.01 * kItems / total_rate);
}

TEST_CASE("a requeued chunk is scheduled again, resized for its new device", "[together]") {
  runner::ChunkScheduler scheduler(10, {Seconds(1), Seconds(1), 100});
  const auto lost = scheduler.take(1000, 1000);
  CHECK_FALSE(scheduler.take(4, 4));
  scheduler.requeue(lost.value());
  std::vector<std::uint64_t> counts;
  while (const auto chunk = scheduler.take(4, 4)) counts.push_back(chunk->count);
  CHECK(counts == std::vector<std::uint64_t>{4, 4, 2});
}
