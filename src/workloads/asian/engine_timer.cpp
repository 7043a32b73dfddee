#include "engine_timer.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace gpucheck::workloads::asian {
namespace {

// Long enough for caches to fill and for launch costs not to matter.
constexpr Seconds kWarmUp(0.02);

// A long record is sent in parts, so that an interrupt loses at most one and each fits in a
// message.
constexpr Seconds kPartTime(0.2);
constexpr std::size_t kMaxPartRuns = 10'000;

using BlockBytes = std::array<unsigned char, sizeof(BlockSums)>;

bool is_poison(const BlockSums& sums) {
  const auto bytes = std::bit_cast<BlockBytes>(sums);
  return std::ranges::all_of(bytes, [](auto byte) { return byte == kPoison; });
}

bool same_bits(const BlockSums& one, const BlockSums& other) {
  return std::bit_cast<BlockBytes>(one) == std::bit_cast<BlockBytes>(other);
}

}  // namespace

EngineTimer::EngineTimer(Engine& engine, std::function<void(double)> on_progress)
    : engine_(engine), on_progress_(std::move(on_progress)), sizer_(engine.compute_units()) {}

double EngineTimer::calibrate(Job job) {
  if (job.paths == 0) job.paths = kMaxPaths;
  const std::size_t max_count = std::min<std::uint64_t>(block_count(job), kSegmentBlocks);
  for (std::size_t count = std::min(engine_.compute_units(), max_count);;
       count = std::min(2 * count, max_count)) {
    const Seconds elapsed = run_once(job, {0, count}, 0, 0).total;
    if (elapsed < kWarmUp && count < max_count) continue;
    block_time_ = elapsed / count;
    engine_.verify_clock(job);
    return block_at(job, 0).paths * job.fixings / block_time_.count();
  }
}

RunRecord EngineTimer::measure(const RunRequest& request,
                               const std::function<void(const RunRecord&)>& on_part) {
  const BlockRange blocks = request.blocks;
  const Seconds expected = block_time_ * blocks.count;
  RunRecord record;
  engine_.use_one_thread(request.on_one_thread);
  // A long run is its own warm-up.
  if (expected < 2 * kWarmUp && blocks.first == 0) {
    for (const auto start = Clock::now(); Clock::now() - start < kWarmUp;) {
      if (!repeats_first(run_once(request.job, blocks, 0, 0), blocks.first, record)) return record;
    }
  }

  const double fraction_of_job =
      static_cast<double>(blocks.count) / static_cast<double>(block_count(request.job));
  const Seconds budget(request.budget_seconds);
  std::vector<double> whole_job_seconds;
  const double planned =
      request.iterations.value_or(likely_samples(expected / fraction_of_job, budget));
  auto part_start = Clock::now();
  for (;;) {
    const auto finished = static_cast<double>(whole_job_seconds.size());
    const Run run = run_once(request.job, blocks, finished / planned, (finished + 1) / planned);
    record.times.upload.push_back(run.upload.count());
    record.times.kernel.push_back(run.launches.count());
    record.times.download.push_back((run.total - run.upload - run.launches).count());
    record.times.total.push_back(run.total.count());
    if (run.kernel) record.kernel_seconds.push_back(run.kernel->count());
    whole_job_seconds.push_back(run.total.count() / fraction_of_job);
    if (!repeats_first(run, blocks.first, record) ||
        (request.iterations ? whole_job_seconds.size() >= *request.iterations
                            : enough_samples(whole_job_seconds, budget)))
      return record;

    if (!on_part ||
        (Clock::now() - part_start < kPartTime && record.times.total.size() < kMaxPartRuns))
      continue;
    record.is_last = false;
    on_part(record);
    record = {.runs = record.runs};
    part_start = Clock::now();
  }
}

ChunkRecord EngineTimer::run_chunk(const ChunkRequest& request) {
  const auto sums = run_once(request.job, request.blocks, 0, 0).output;
  return {totals_of(request.job, request.blocks.first, sums), sums.back()};
}

void EngineTimer::keep_busy(Job job) {
  job.paths = kMaxPaths;
  engine_.upload(job);
  // The job that was timed may have had only short blocks.
  runner::LaunchSizer sizer(engine_.compute_units());
  for (std::size_t count = sizer.next(kSegmentBlocks);;) {
    const auto launched = Clock::now();
    engine_.launch({0, count}, 0);
    const Seconds elapsed = Clock::now() - launched;
    sizer.observe(count, elapsed);
    const std::size_t next = sizer.next(kSegmentBlocks);
    if (next <= count || next == kSegmentBlocks || elapsed > kWarmUp)
      engine_.repeat_forever({0, next});
    count = next;
  }
}

EngineTimer::Run EngineTimer::run_once(const Job& job, BlockRange blocks, double from, double to) {
  engine_.poison(blocks.count);
  Run run{.kernel = Seconds(0)};
  const auto start = Clock::now();
  engine_.upload(job);
  run.upload = Clock::now() - start;
  for (std::size_t done = 0; done < blocks.count;) {
    const std::size_t count = sizer_.next(blocks.count - done);
    const auto launched = Clock::now();
    const auto kernel = engine_.launch({blocks.first + done, count}, done);
    sizer_.observe(count, Clock::now() - launched);
    run.kernel = kernel && run.kernel ? std::optional(*run.kernel + *kernel) : std::nullopt;
    done += count;
    const double fraction = static_cast<double>(done) / static_cast<double>(blocks.count);
    on_progress_(std::min(from + (to - from) * fraction, 1.0));
  }
  run.launches = Clock::now() - start - run.upload;
  run.output = engine_.download(blocks.count);
  run.total = Clock::now() - start;
  return run;
}

bool EngineTimer::repeats_first(const Run& run, std::uint64_t first_block, RunRecord& record) {
  const auto output = run.output;
  if (record.runs++ == 0) first_output_.assign(output.begin(), output.end());
  const auto unwritten = std::ranges::find_if(output, is_poison);
  const auto changed =
      std::mismatch(output.begin(), output.end(), first_output_.begin(), same_bits).first;
  if (unwritten != output.end()) {
    record.unwritten_block = first_block + (unwritten - output.begin());
  } else if (changed != output.end()) {
    record.changed_block = first_block + (changed - output.begin());
  }
  return !record.unwritten_block && !record.changed_block;
}

}  // namespace gpucheck::workloads::asian
