// Each thread takes a few bands through all three phases, so that they never leave its cache.

#include <algorithm>
#include <atomic>

#include "engine.hpp"
#include "gpucheck/os/memory.hpp"
#include "gpucheck/os/system.hpp"
#include "gpucheck/os/thread_pool.hpp"

namespace gpucheck::workloads::matrix {
namespace {

unsigned threads_for(Shape shape) {
  constexpr std::size_t kMaxBytes = 512 << 20;
  return static_cast<unsigned>(std::min<std::size_t>(
      {os::usable_cpus(), kMaxBytes / (2 * shape.band_bytes()), shape.bands()}));
}

class ThreadedEngine final : public Engine {
 public:
  ThreadedEngine(Shape shape, std::uint64_t seed)
      : shape_(shape),
        pattern_(shape, seed),
        batch_(shape.batch()),
        pool_(threads_for(shape)),
        memory_(pool_.size() * 2 * batch_ * shape.band_bytes()) {}

  PhaseTotals run(unsigned iteration, runner::Chunk bands,
                  const std::function<void(double)>& on_progress) override {
    std::vector<PhaseTotals> lanes(pool_.size(), {.kernel = 0});
    std::atomic<std::uint64_t> next = 0;
    const auto start = Clock::now();
    pool_.for_each(lanes.size(), [&](std::size_t lane) {
      PhaseTotals own = lanes[lane];
      for (std::uint64_t first = 0; (first = next.fetch_add(batch_)) < bands.count;) {
        run_batch(lane, iteration, {bands.first + first, std::min(batch_, bands.count - first)},
                  own);
        if (own.wrong) next = bands.count;
        if (lane == 0) on_progress(static_cast<double>(first) / static_cast<double>(bands.count));
      }
      lanes[lane] = own;
    });

    PhaseTotals sums{
        .bands = bands.count, .total = Seconds(Clock::now() - start).count(), .kernel = 0};
    const auto threads = static_cast<double>(
        std::ranges::count_if(lanes, [](const PhaseTotals& lane) { return lane.bands > 0; }));
    for (const PhaseTotals& lane : lanes) {
      sums.generation += lane.generation / threads;
      *sums.kernel += *lane.kernel / threads;
      sums.checking += lane.checking / threads;
      if (!sums.wrong) sums.wrong = lane.wrong;
    }
    return sums;
  }

 private:
  void run_batch(std::size_t lane, unsigned iteration, runner::Chunk bands,
                 PhaseTotals& sums) const {
    const std::size_t bytes = shape_.band_bytes();
    std::uint8_t* const source = &memory_.as<std::uint8_t>()[lane * 2 * batch_ * bytes];
    std::uint8_t* const target = source + batch_ * bytes;
    const auto timed = [&](const auto& phase) {
      return seconds_for([&] {
        for (std::size_t i = 0; i < bands.count; ++i) phase(bands.first + i, i * bytes);
      });
    };
    sums.generation +=
        timed([&](auto depth, auto at) { pattern_.generate(iteration, depth, source + at); });
    *sums.kernel +=
        timed([&](auto depth, auto at) { exchange(shape_, depth, source + at, target + at); });
    sums.checking += timed([&](auto depth, auto at) {
      if (!sums.wrong) sums.wrong = pattern_.check(iteration, depth, target + at);
    });
    sums.bands += bands.count;
  }

  Shape shape_;
  TestPattern pattern_;
  std::uint64_t batch_;
  os::ThreadPool pool_;
  os::HugePageBuffer memory_;
};

}  // namespace

std::unique_ptr<Engine> host_engine(Shape shape, std::uint64_t seed) {
  return std::make_unique<ThreadedEngine>(shape, seed);
}

}  // namespace gpucheck::workloads::matrix
