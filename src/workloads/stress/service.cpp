// The worker's side: fill the memory, compute while the pattern sits there, compare, and again.

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "../compute/arithmetic.hpp"
#include "../opening.hpp"
#include "gpucheck/workloads/stress.hpp"
#include "patterns.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::stress {
namespace {

class Exerciser {
 public:
  Exerciser(worker::Channel& channel, const opencl::Session& session, std::uint64_t seed)
      : channel_(channel), memory_(session), seed_(seed) {
    for (const auto type : {compute::Type::fp32, compute::Type::int32, compute::Type::fp64}) {
      if (!compute::obstacle_to(type, session.capabilities()))
        kernels_.emplace_back(session, type, seed, Seconds(0.04));
    }
  }

  void run(const Orders& orders) {
    start_ = Clock::now();
    duration_ = Seconds(orders.seconds);
    while (memory_.grow(orders.bytes)) channel_.report_progress(0);
    progress_.allocated_bytes = memory_.bytes();
    progress_.allocation_failure = memory_.failure();
    if (memory_.bytes() > 0) note("self_test", 0, memory_.test_the_test());
    do {
      run_pass(pattern_for(passes_++, seed_));
    } while (time_left() > Seconds(0));
    update(true);
  }

 private:
  [[nodiscard]] Seconds elapsed() const { return Clock::now() - start_; }
  [[nodiscard]] Seconds time_left() const { return duration_ - elapsed(); }

  void run_pass(const Pattern& pattern) {
    constexpr Seconds kLeastCompute(0.3);
    const Seconds began = elapsed();
    std::uint64_t filled = 0;
    // Comparing takes about as long as filling, and it and some computing have to fit in too. The
    // first pass gets a second in any case, since allocating may have used up a short test.
    const Seconds granted(passes_ == 1 ? 1 : 0);
    const auto has_time = [&] {
      const Seconds spent = elapsed() - began;
      return filled == 0 || spent < granted || time_left() > 2 * spent;
    };
    while (filled < memory_.bytes() && has_time()) {
      filled = memory_.fill(pattern, filled, memory_.bytes());
      update(false);
    }
    const Seconds filling = elapsed() - began;
    const Seconds until = elapsed() + std::max(kLeastCompute, 2 * filling);
    do {
      compute_once();
    } while (elapsed() < until && time_left() > filling);

    std::uint64_t tested = 0;
    for (std::uint64_t address = 0; address < filled;) {
      const auto comparison = memory_.compare(pattern, address, filled);
      if (comparison.is_whole) tested += comparison.end - address;
      progress_.tested_bytes = std::max(progress_.tested_bytes, tested);
      note(pattern.name, std::exchange(address, comparison.end), comparison);
    }
    if (tested > 0 && tested == memory_.bytes()) ++progress_.memory_passes;
  }

  void compute_once() {
    // Every other launch is of the first kind, whose speed is followed.
    const std::uint64_t turn = progress_.compute_launches++;
    const bool is_other = turn % 2 == 1 && kernels_.size() > 1;
    compute::Arithmetic& kernel = kernels_[is_other ? 1 + turn / 2 % (kernels_.size() - 1) : 0];
    const auto run = kernel.run();
    if (kernel.type() == compute::Type::fp32 && run.operations && run.wrong.count == 0)
      speeds_.push_back(*run.operations / run.time.count());
    note(compute::name_of(kernel.type()), "work-item {}", run.wrong);
  }

  void note(const char* test, std::uint64_t address, const TestedMemory::Comparison& comparison) {
    if (!comparison.is_whole) {
      ++progress_.error_count;
      add({test, fmt::format("memory from byte {:#x}", address)}, 0);
    }
    note(test, "the word at byte {:#x}", comparison.wrong);
  }

  void note(const char* test, const char* place_format, const Mismatches& wrong) {
    progress_.error_count += wrong.count;
    for (const Mismatch& one : wrong.first) {
      add({.test = test,
           .place = fmt::format(fmt::runtime(place_format), one.place),
           .expected = fmt::format("{:#x}", one.expected),
           .found = fmt::format("{:#x}", one.found)},
          one.expected ^ one.found);
    }
    update(false);
  }

  void add(StressError error, std::uint64_t flipped) {
    constexpr std::size_t kMostPlaces = 64;
    std::vector<StressError>& errors = progress_.errors;
    const auto known = std::find_if(errors.begin(), errors.end(), [&](const StressError& other) {
      return other.place == error.place && other.test == error.test;
    });
    const std::size_t index = known - errors.begin();
    if (index == kMostPlaces) return;
    if (known == errors.end()) {
      error.first_seconds = elapsed().count();
      errors.push_back(std::move(error));
      flipped_.push_back(0);
    } else {
      ++known->count;
    }
    flipped_[index] |= flipped;
    if (flipped != 0) errors[index].flipped_bits = fmt::format("{:#x}", flipped_[index]);
  }

  void update(bool is_last) {
    const bool has_first_error =
        progress_.error_count > 0 && !std::exchange(has_told_of_errors_, true);
    if (!is_last && !has_first_error && elapsed().count() < progress_.elapsed_seconds + 0.2) return;
    progress_.elapsed_seconds = elapsed().count();
    channel_.reply(Update{
        progress_, speeds_.empty() ? std::nullopt : std::optional(median(speeds_)), is_last});
    speeds_.clear();
  }

  worker::Channel& channel_;
  TestedMemory memory_;
  std::deque<compute::Arithmetic> kernels_;
  std::uint64_t seed_;
  Clock::time_point start_;
  Seconds duration_{};
  std::uint64_t passes_ = 0;
  StressProgress progress_;
  std::vector<std::uint64_t> flipped_;  // for each of its errors
  std::vector<double> speeds_;
  bool has_told_of_errors_ = false;
};

}  // namespace

void serve(worker::Channel& channel) {
  const auto setup = channel.receive().body.get<Setup>();
  const opencl::Session session = open_for_building(channel, setup.device);
  std::optional<Exerciser> exerciser;
  channel.reply(seconds_for([&] { exerciser.emplace(channel, session, setup.seed); }));
  channel.enter(Stage::running);
  channel.reply(Room{session.usable_memory_bytes(), session.capabilities().shares_host_memory});
  exerciser->run(channel.receive().body.get<Orders>());
  channel.receive();
}

}  // namespace gpucheck::workloads::stress
