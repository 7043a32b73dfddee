// The worker's side of the workload. It verifies the results itself, because they are too large to
// send.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <mutex>

#include "engine.hpp"
#include "gpucheck/os/memory.hpp"
#include "gpucheck/os/system.hpp"
#include "gpucheck/runner/nonce.hpp"
#include "gpucheck/runner/open_device.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::arrays {
namespace {

// Smaller arrays are prepared and checked by the calling thread alone, and so stay in its cache.
constexpr std::size_t kPartLength = 1 << 16;

class Sweeper {
 public:
  Sweeper(worker::Channel& channel, os::ThreadPool& pool, Engine& engine, Request request)
      : channel_(channel), pool_(pool), engine_(engine), request_(std::move(request)) {}

  Reply run() {
    const std::uint64_t room = os::available_memory_bytes("/").value_or(UINT64_MAX) / 4 * 3;
    std::erase_if(request_.sizes, [&](auto size) { return size > engine_.max_elements(room); });
    if (request_.sizes.empty()) return {};
    arrays_ = engine_.reserve(request_.sizes.back());
    each_part(pool_, arrays_, kPartLength,
              [&](Arrays part, std::size_t from) { fill(part, request_.seed, from); });

    // Several passes, so that a burst of noise cannot spoil all the samples of one size.
    const unsigned passes = request_.iterations ? 1 : 3;

    for (unsigned pass = 0; pass < passes; ++pass) {
      for (std::size_t i = 0; i < request_.sizes.size(); ++i) {
        progress_ =
            (pass + static_cast<double>(i) / static_cast<double>(request_.sizes.size())) / passes;
        const std::uint64_t size = request_.sizes[i];
        for (const auto threads : engine_.thread_counts(size)) {
          if (!sample(size, threads, times_[{size, threads}])) return {{}, fault_};
        }
        channel_.reply(Reply{.points = points(), .is_last = false});
      }
    }
    return {points()};
  }

 private:
  [[nodiscard]] std::vector<SweepPoint> points() const {
    std::vector<SweepPoint> best;
    for (const auto& [way, samples] : times_)
      runner::add_point(best, runner::point_from(way.first, samples, way.second));
    return best;
  }

  bool sample(std::uint64_t size, std::optional<unsigned> threads, runner::PhaseTimes& times) {
    const Seconds visit(request_.visit_seconds);
    constexpr unsigned kMaxRuns = 200;
    const auto start = Clock::now();
    // A long run needs only one warm-up, to fault in its pages.
    if (runner::PhaseTimes warm_up;
        times.total.empty() || Seconds(times.total.back()) < visit / 4) {
      if (!run_checked(size, threads, warm_up)) return false;
    }
    for (unsigned runs = 1; run_checked(size, threads, times); ++runs) {
      if (request_.iterations ? runs == *request_.iterations
                              : runs == kMaxRuns || Clock::now() - start > visit)
        return true;
    }
    return false;
  }

  bool run_checked(std::uint64_t size, std::optional<unsigned> threads, runner::PhaseTimes& times) {
    const Arrays arrays = arrays_.part(0, size);
    const std::size_t length = threads == 1U ? size : kPartLength;
    each_part(pool_, arrays, length,
              [](Arrays part, std::size_t) { std::ranges::fill(part.results, NAN); });
    // Change the inputs at both ends, so that a dropped upload, launch or download is detected.
    for (const std::size_t end : {std::size_t{0}, arrays.size() - 1})
      fill(arrays.part(end, 1), runner::next_nonce(), end);
    engine_.run(size, threads, times);

    std::mutex mutex;
    std::size_t wrong = size;
    each_part(pool_, arrays, length, [&](Arrays part, std::size_t from) {
      if (const auto place = first_wrong(part)) {
        const std::lock_guard lock(mutex);
        wrong = std::min(wrong, from + *place);
      }
    });
    channel_.report_progress(progress_);
    if (wrong == size) return true;
    fault_ =
        fmt::format("element {} of {} is {:.9g}, expected {:.9g}", wrong, size,
                    arrays.results[wrong], reference(arrays.first[wrong], arrays.second[wrong]));
    return false;
  }

  worker::Channel& channel_;
  os::ThreadPool& pool_;
  Engine& engine_;
  Request request_;
  Arrays arrays_;
  std::map<std::pair<std::uint64_t, std::optional<unsigned>>, runner::PhaseTimes> times_;
  double progress_ = 0;
  std::optional<std::string> fault_;
};

}  // namespace

void serve(worker::Channel& channel) {
  const auto device = channel.receive().body.get<DeviceId>();
  using Idle = os::ThreadPool::Idle;
  os::ThreadPool pool(os::usable_cpus(), device == kHostId ? Idle::spin : Idle::sleep);
  const auto context = runner::open_device(channel, device);
  std::unique_ptr<Engine> engine;
  const double seconds =
      seconds_for([&] { engine = context ? device_engine(*context) : host_engine(pool); });
  channel.reply(context ? Json(seconds) : Json());
  const auto request = channel.receive().body.get<Request>();
  channel.enter(Stage::running);
  channel.reply(Sweeper(channel, pool, *engine, request).run());
  channel.receive();
}

}  // namespace gpucheck::workloads::arrays
