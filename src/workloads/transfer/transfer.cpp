// The same random words go to the device and back, over and over, each copy feeding the next. One
// check at the end so covers them all, and the host hardly touches the memory in between.

#include "transfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "../scramble.hpp"
#include "gpucheck/os/memory.hpp"
#include "gpucheck/os/system.hpp"
#include "gpucheck/os/thread_pool.hpp"

namespace gpucheck::workloads::transfer {
namespace {

using Words = std::span<std::uint64_t>;
using HostPair = std::array<Words, 2>;

constexpr std::size_t kPartWords = 1 << 15;

std::size_t bytes_for(const opencl::Session& session) {
  const opencl::Capabilities& device = session.capabilities();
  const std::uint64_t aim = device.type == DeviceType::simulator ? 0
                            : device.shares_host_memory          ? 128 << 20
                                                                 : 256 << 20;
  const std::uint64_t bytes =
      std::min({aim, device.max_allocation_bytes, session.usable_memory_bytes() / 8});
  return std::max<std::size_t>(bytes / 8 / kPartWords, 1) * kPartWords * 8;
}

class TransferGauge final : public Gauge {
 public:
  TransferGauge(const opencl::Session& session, std::uint64_t seed)
      : session_(session),
        other_stream_(session.another_stream()),
        seed_(seed),
        bytes_(bytes_for(session)),
        pool_(os::usable_cpus()) {}

  std::vector<Figure> measure(const Repeats& repeats) override {
    for (cl::Buffer& buffer : buffers_) buffer = session_.allocate(bytes_);
    std::vector<Figure> figures;
    {
      const opencl::PinnedMemory first(session_, bytes_);
      const opencl::PinnedMemory second(session_, bytes_);
      const HostPair pinned = {first.as<std::uint64_t>(), second.as<std::uint64_t>()};
      figures = each_way("pinned", pinned, repeats);
      figures.push_back(both_ways(pinned, repeats));
    }
    const os::Pages first(bytes_);
    const os::Pages second(bytes_);
    for (Figure& figure :
         each_way("pageable", {first.as<std::uint64_t>(), second.as<std::uint64_t>()}, repeats))
      figures.push_back(std::move(figure));
    return figures;
  }

 private:
  std::vector<Figure> each_way(const std::string& kind, HostPair host, const Repeats& repeats) {
    fill(host);
    std::vector<double> up;
    std::vector<double> down;
    const auto round_trip = [&] {
      poison_targets(host[1]);
      up.push_back(seconds_for([&] { session_.write(buffers_[0], std::as_bytes(host[0])); }));
      down.push_back(
          seconds_for([&] { session_.read(buffers_[0], std::as_writable_bytes(host[1])); }));
      std::swap(host[0], host[1]);
    };
    round_trip();
    up.clear();
    down.clear();
    while (repeats.wants_more(up)) round_trip();
    check(kind, host);
    const auto bytes = static_cast<double>(bytes_);
    return {rate_of(kind + "_upload", kBytesPerSecond, bytes, up),
            rate_of(kind + "_download", kBytesPerSecond, bytes, down)};
  }

  Figure both_ways(HostPair host, const Repeats& repeats) {
    fill(host);
    session_.write(buffers_[1], std::as_bytes(host[0]));
    std::vector<double> seconds;
    while (repeats.wants_more(seconds)) {
      poison_targets(host[1]);
      seconds.push_back(seconds_for([&] {
        const opencl::Pending upload =
            session_.stream().upload(buffers_[0], std::as_bytes(host[0]));
        other_stream_.download(buffers_[1], std::as_writable_bytes(host[1])).finish();
        upload.finish();
      }));
      std::swap(host[0], host[1]);
      std::swap(buffers_[0], buffers_[1]);
    }
    session_.read(buffers_[1], std::as_writable_bytes(host[1]));
    check("two-way", host);
    return rate_of("both_ways", kBytesPerSecond, 2 * static_cast<double>(bytes_), seconds);
  }

  // So that a copy which does less than all leaves a mark. Only here and there on the host, because
  // a card writes slowly to what the processor holds in its caches.
  void poison_targets(Words host) {
    session_.stream().poison(buffers_[0], bytes_);
    for (std::size_t i = 0; i < host.size(); i += kPartWords) host[i] = 0;
    host.back() = 0;
  }

  // New words in the first, and none of them in the second.
  void fill(const HostPair& host) {
    seed_ = scramble(seed_, 0);
    pool_.for_each(host[0].size() / kPartWords, [&, seed = seed_](std::size_t part) {
      for (std::size_t i = part * kPartWords; i < (part + 1) * kPartWords; ++i) {
        host[0][i] = scramble(seed, i);
        host[1][i] = 0;
      }
    });
  }

  void check(const std::string& kind, const HostPair& host) {
    pool_.for_each(host[0].size() / kPartWords, [&](std::size_t part) {
      for (std::size_t i = part * kPartWords; i < (part + 1) * kPartWords; ++i) {
        const std::uint64_t expected = scramble(seed_, i);
        for (const std::uint64_t found : {host[0][i], host[1][i]}) {
          if (found != expected)
            throw WrongResult(
                fmt::format("after {} transfers, the word at byte {:#x} is {:#x}, not {:#x}", kind,
                            8 * i, found, expected));
        }
      }
    });
  }

  opencl::Session session_;
  opencl::Stream other_stream_;
  std::uint64_t seed_;
  std::size_t bytes_;
  os::ThreadPool pool_;
  std::array<cl::Buffer, 2> buffers_;
};

}  // namespace

std::unique_ptr<Gauge> open(const opencl::Session& session, std::uint64_t seed) {
  return std::make_unique<TransferGauge>(session, seed);
}

}  // namespace gpucheck::workloads::transfer
