// The read benchmark verifies the other kernels, by summing what they wrote. The sums are linear in
// the data, so the host computes them once and scales them.

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/os/system.hpp"
#include "gpucheck/os/thread_pool.hpp"
#include "gpucheck/runner/nonce.hpp"
#include "gpucheck/runner/splitmix.hpp"
#include "gpucheck/workloads/microbenchmark.hpp"
#include "noise.hpp"

namespace gpucheck::workloads::memory {
namespace {

Layout layout_for(backend::Context& context) {
  if (context.capabilities().type == DeviceType::cpu) return {16, 1024, 1};
  return {4, 128, context.capabilities().default_group_size()};
}

// Much larger than the caches, but small enough that a launch takes under 100 ms.
std::size_t array_bytes(backend::Context& context, Layout layout) {
  const backend::Capabilities& device = context.capabilities();
  std::uint64_t target_bytes = std::uint64_t{4} << 30;
  if (device.shares_host_memory)
    target_bytes = std::clamp<std::uint64_t>(8 * device.cache_bytes, 256 << 20, 1 << 30);
  if (device.type == DeviceType::simulator) target_bytes = 0;
  const std::uint64_t bytes = std::min({target_bytes, device.max_allocation_bytes,
                                        context.capabilities().usable_memory_bytes() / 12});
  return std::max<std::size_t>(bytes / layout.group_bytes(), 1) * layout.group_bytes();
}

class MemoryBenchmark final : public runner::Microbenchmark {
 public:
  MemoryBenchmark(backend::Context& context, std::uint64_t seed)
      : context_(context),
        layout_(layout_for(context)),
        bytes_(array_bytes(context, layout_)),
        groups_(bytes_ / layout_.group_bytes()),
        write_steps_(context.capabilities().type == DeviceType::cpu ? layout_.steps : 8),
        seeds_{static_cast<std::uint32_t>(runner::splitmix64(seed, 0)),
               static_cast<std::uint32_t>(runner::splitmix64(seed, 1))},
        program_(context.build({"memory.cl",
                                {{"WIDTH", layout_.width},
                                 {"READ_STEPS", layout_.steps},
                                 {"WRITE_STEPS", write_steps_}}})),
        found_(context.allocate_pinned(groups_ * layout_.group_size * sizeof(std::uint32_t))),
        sums_(context.allocate(found_->bytes().size())) {}

  std::vector<Metric> measure(const runner::StoppingRule& rule) override {
    if (noise_[0].empty()) prepare();
    Times times;
    while (rule.wants_more(times.triad)) run_round(times);
    const auto bytes = static_cast<double>(bytes_);
    return {runner::rate_of("read", bytes, times.read),
            runner::rate_of("write", bytes, times.write),
            runner::rate_of("copy", 2 * bytes, times.copy),
            runner::rate_of("triad", 3 * bytes, times.triad)};
  }

 private:
  struct Times {
    std::vector<double> read, write, copy, triad;
  };

  // An array's expected contents: a multiple of each noise array, plus a salt in every word.
  struct Blend {
    std::uint32_t first, second, salt;
  };

  void prepare() {
    for (auto& array : arrays_) array = context_.allocate(bytes_);
    os::ThreadPool pool(os::usable_cpus());
    for (std::size_t k = 0; k < 2; ++k) {
      noise_.at(k).resize(groups_ * layout_.group_size);
      pool.for_each(groups_, [&](std::size_t group) {
        noise_sums(layout_, seeds_.at(k), group,
                   std::span(noise_.at(k)).subspan(group * layout_.group_size));
      });
    }
    Times warm_up;
    run_round(warm_up);
  }

  void run_round(Times& times) {
    constexpr std::uint32_t kFactor = 3;
    const backend::Buffer& a = *arrays_[0];
    const backend::Buffer& b = *arrays_[1];
    const backend::Buffer& c = *arrays_[2];
    const std::uint32_t salt = runner::next_nonce();
    times.write.push_back(launch("write_noise", write_steps_, a, seeds_[0], salt));
    times.write.push_back(launch("write_noise", write_steps_, b, seeds_[1], salt));
    times.read.push_back(read_and_check("write", a, {1, 0, salt}));
    times.copy.push_back(launch("copy", write_steps_, b, c));
    times.read.push_back(read_and_check("copy", c, {0, 1, salt}));
    times.triad.push_back(launch("triad", write_steps_, a, b, kFactor, c));
    times.read.push_back(read_and_check("triad", c, {1, kFactor, (1 + kFactor) * salt}));
  }

  template <class... Arguments>
  double launch(const char* name, unsigned steps, const Arguments&... arguments) {
    const auto kernel = program_->kernel(name);
    kernel->set_arguments(arguments...);
    return context_.stream()
        .run(*kernel, groups_ * layout_.steps / steps, layout_.group_size)
        .count();
  }

  double read_and_check(const char* after, const backend::Buffer& array, Blend blend) {
    const double seconds = launch("read_sums", layout_.steps, array, *sums_);
    context_.stream().read(*sums_, found_->bytes());
    const auto found = found_->as<const std::uint32_t>();
    const std::uint32_t salts = blend.salt * layout_.width * layout_.steps;
    for (std::size_t item = 0; item < found.size(); ++item) {
      const std::uint32_t expected =
          blend.first * noise_[0][item] + blend.second * noise_[1][item] + salts;
      if (found[item] == expected) continue;
      const std::size_t start = item / layout_.group_size * layout_.group_bytes();
      throw runner::WrongResult(
          fmt::format("after {}, a sum over bytes {:#x} to {:#x} is {:#x}, expected {:#x}", after,
                      start, start + layout_.group_bytes() - 1, found[item], expected));
    }
    return seconds;
  }

  backend::Context& context_;
  Layout layout_;
  std::size_t bytes_;   // of each array
  std::size_t groups_;  // of the reading kernel
  unsigned write_steps_;
  std::array<std::uint32_t, 2> seeds_;
  std::unique_ptr<backend::Program> program_;
  std::unique_ptr<backend::PinnedBuffer> found_;
  std::unique_ptr<backend::Buffer> sums_;
  std::array<std::unique_ptr<backend::Buffer>, 3> arrays_;
  std::array<std::vector<std::uint32_t>, 2> noise_;
};

}  // namespace

Workload descriptor() {
  return microbenchmark<MemoryBenchmark>("memory",
                                         "The device's memory: read, write, copy and triad",
                                         {{"read", "Read", kBytesPerSecond, Bound::memory, 0.6},
                                          {"write", "Write", kBytesPerSecond, Bound::memory},
                                          {"copy", "Copy", kBytesPerSecond, Bound::memory, 0.6},
                                          {"triad", "Triad", kBytesPerSecond, Bound::memory}});
}

}  // namespace gpucheck::workloads::memory
