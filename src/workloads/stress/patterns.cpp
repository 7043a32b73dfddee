#include "patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/runner/nonce.hpp"
#include "gpucheck/runner/splitmix.hpp"

namespace gpucheck::workloads::stress {
namespace {

// As in kernels/patterns.cl.
constexpr std::uint64_t kGroupBytes = 64 << 10;
struct Log {
  std::uint32_t groups, wrong_words, claimed_records, nonce;
  std::array<runner::Mismatch, 16> records;
};

// The most bytes between two reads of the log, so that its 32-bit counters cannot overflow.
constexpr std::uint64_t kMaxBatchBytes = std::uint64_t{16} << 30;

}  // namespace

Pattern pattern_for(std::uint64_t pass, std::uint64_t seed) {
  const std::uint64_t turn = pass / 3;
  const std::uint64_t inverse = turn % 2 == 0 ? 0 : ~std::uint64_t{0};
  if (pass % 3 == 0) return {"address", 0, inverse};
  if (pass % 3 == 1) return {"walking_bits", 1, std::uint64_t{1} << turn / 2 % 64 ^ inverse};
  return {"random", 2, runner::splitmix64(seed, turn)};
}

TestedMemory::TestedMemory(backend::Context& context)
    : context_(context),
      stream_(context.create_stream()),
      log_(context.allocate(sizeof(Log))),
      // Stay below 2 GiB, where some drivers' offsets overflow.
      buffer_bytes_(std::clamp<std::uint64_t>(
                        context.capabilities().max_allocation_bytes / kGranuleBytes, 1, 2000) *
                    kGranuleBytes) {
  const auto program = context.build({"patterns.cl"});
  fill_ = program->kernel("fill");
  compare_ = program->kernel("compare");
  compare_->set_argument(5, *log_);
}

bool TestedMemory::grow(std::uint64_t wanted) {
  const std::uint64_t size = std::min(buffer_bytes_, wanted - bytes_);
  if (size == 0) return false;
  const std::size_t had = regions_.size();
  try {
    regions_.push_back({context_.allocate(size), bytes_, size});
    runner::LaunchSizer one_granule(1);
    launch(*fill_, one_granule, pattern_for(2, 0), bytes_ + size - kGranuleBytes, bytes_ + size);
    bytes_ += size;
  } catch (const DriverError& error) {
    regions_.resize(had);
    if (!failure_)
      failure_ = fmt::format("allocating {} MiB failed after {} MiB: {}", size >> 20, bytes_ >> 20,
                             error.what());
    buffer_bytes_ = size / 2 / kGranuleBytes * kGranuleBytes;
  }
  return true;
}

std::uint64_t TestedMemory::launch(backend::Kernel& kernel, runner::LaunchSizer& sizer,
                                   const Pattern& pattern, std::uint64_t begin, std::uint64_t end) {
  const std::size_t granules = sizer.next(std::min(end - begin, kMaxBatchBytes) / kGranuleBytes);
  end = begin + granules * kGranuleBytes;
  const auto start = Clock::now();
  std::vector<std::unique_ptr<backend::Event>> launches;
  for (const Region& region : regions_) {
    const std::uint64_t from = std::max(begin, region.address);
    const std::uint64_t to = std::min(end, region.address + region.bytes);
    if (from >= to) continue;
    kernel.set_arguments(*region.buffer, std::uint64_t{from - region.address}, std::uint64_t{from},
                         pattern.kind, pattern.key);
    launches.push_back(stream_->launch(kernel, (to - from) / kGroupBytes,
                                       context_.capabilities().default_group_size()));
  }
  for (const auto& pending : launches) pending->wait();
  sizer.observe(granules, Clock::now() - start);
  return end;
}

std::uint64_t TestedMemory::fill(const Pattern& pattern, std::uint64_t begin, std::uint64_t end) {
  return launch(*fill_, fill_sizer_, pattern, begin, end);
}

TestedMemory::Comparison TestedMemory::compare(const Pattern& pattern, std::uint64_t begin,
                                               std::uint64_t end) {
  const std::uint32_t nonce = runner::next_nonce();
  Log log{.nonce = nonce};
  stream_->write(*log_, std::as_bytes(std::span(&log, 1)));
  end = launch(*compare_, compare_sizer_, pattern, begin, end);
  stream_->read(*log_, std::as_writable_bytes(std::span(&log, 1)));
  if (log.nonce != nonce) return {end};
  const std::size_t listed = std::min<std::size_t>(log.claimed_records, log.records.size());
  return {end,
          log.groups == (end - begin) / kGroupBytes,
          {log.wrong_words, {log.records.begin(), log.records.begin() + listed}}};
}

TestedMemory::Comparison TestedMemory::self_test() {
  const Pattern pattern = pattern_for(2, 1);
  const std::uint64_t corrupted = runner::splitmix64(pattern.key, 0) ^ 1;
  fill(pattern, 0, kGranuleBytes);
  stream_->write(*regions_.front().buffer, std::as_bytes(std::span(&corrupted, 1)));
  Comparison comparison = compare(pattern, 0, kGranuleBytes);
  runner::Mismatches& wrong = comparison.wrong;
  const auto planted = std::erase_if(wrong.first, [&](const runner::Mismatch& word) {
    return word.place == 0 && word.found == corrupted && word.expected == (corrupted ^ 1);
  });
  wrong.count -= std::min<std::uint64_t>(wrong.count, planted);
  comparison.is_complete = comparison.is_complete && (planted == 1 || wrong.count > 0);
  return comparison;
}

}  // namespace gpucheck::workloads::stress
