#include "gpucheck/runner/multi_device_run.hpp"

#include <algorithm>

namespace gpucheck::runner {

MultiDeviceRun::MultiDeviceRun(const RunContext& context, WorkerGroup& workers, PartitionedJob job)
    : context_(context), workers_(workers), job_(std::move(job)) {
  workers_.each([&](DeviceRun& run) {
    if (run.target.requested) queues_.push_back({&run});
  });
  for (DeviceQueue& queue : queues_) time_alone(queue);
}

void MultiDeviceRun::time_alone(DeviceQueue& queue) {
  constexpr Seconds kLongEnough(0.2);
  context_.supervisor.begin("Timing " + label_of(queue.run->target.device) + " alone");
  for (std::uint64_t items = 1;;) {
    const auto elapsed = distribute({&queue, 1}, items);
    if (!elapsed) break;
    queue.rate = queue.rate_alone = static_cast<double>(items) / elapsed->count();
    if (*elapsed >= kLongEnough || items == job_.items) break;
    const double growth = std::clamp(1.5 * kLongEnough / *elapsed, 2.0, 16.0);
    items = std::min(static_cast<std::uint64_t>(static_cast<double>(items) * growth), job_.items);
  }
  queue.done = 0;
}

bool MultiDeviceRun::run() {
  context_.supervisor.begin("Sharing the job");
  const auto elapsed = distribute(queues_, job_.items);
  if (elapsed) {
    seconds_.push_back(elapsed->count());
  } else {
    seconds_.clear();
  }
  // If the next run is interrupted, these times stay in the report without a verdict.
  for (const DeviceQueue& queue : queues_) {
    std::vector<double>& samples = queue.run->result.seconds.samples;
    if (elapsed && queue.run->is_active) samples.push_back(elapsed->count());
  }
  return elapsed.has_value();
}

std::optional<Seconds> MultiDeviceRun::distribute(std::span<DeviceQueue> queues,
                                                  std::uint64_t items) {
  ChunkScheduler scheduler(items, job_.limits);
  const auto start = Clock::now();
  for (std::uint64_t done = 0; done < items;) {
    double total_rate = 0;
    for (DeviceQueue& queue : queues) {
      if (queue.run->is_active) {
        total_rate += queue.rate;
        continue;
      }
      for (const Chunk& chunk : std::exchange(queue.chunks, {})) scheduler.requeue(chunk);
    }
    if (total_rate == 0) return std::nullopt;

    // Queue two chunks per worker, so that it does not idle while its reply is in transit.
    for (std::size_t held = 0; held < 2; ++held) {
      for (DeviceQueue& queue : queues) {
        if (!queue.run->is_active || queue.chunks.size() > held) continue;
        const auto chunk = scheduler.take(queue.rate, total_rate);
        if (!chunk) continue;
        if (queue.chunks.empty()) queue.busy_since = Clock::now();
        queue.chunks.push_back(*chunk);
        queue.run->worker->send(job_.request(*chunk));
      }
    }
    std::vector<const DeviceRun*> busy;
    for (const DeviceQueue& queue : queues) {
      if (!queue.chunks.empty()) busy.push_back(queue.run);
    }
    WorkerGroup::wait_for_any(busy);
    for (DeviceQueue& queue : queues) done += collect(queue);
    context_.supervisor.advance(static_cast<double>(done) / static_cast<double>(items));
  }
  return Clock::now() - start;
}

// Gives the number of items that the device has newly finished.
std::uint64_t MultiDeviceRun::collect(DeviceQueue& queue) {
  const std::uint64_t before = queue.done;
  workers_.with_active(*queue.run, [&](DeviceRun& run) {
    const auto now = Clock::now();
    while (!queue.chunks.empty()) {
      const auto reply = workers_.try_await(run);
      if (!reply) break;
      job_.accept(run, queue.chunks.front(), *reply);
      if (!run.is_active) return;
      queue.done += queue.chunks.front().count;
      queue.chunks.pop_front();
    }
    if (queue.done == before) return;
    // A device may be slower beside others than alone, for example when two use the same CPU cores.
    const Seconds busy = now - std::exchange(queue.busy_since, now);
    const double recent_rate = static_cast<double>(queue.done - before) / busy.count();
    queue.rate = (queue.rate + std::min(recent_rate, 4 * queue.rate)) / 2;
  });
  return queue.done - before;
}

void MultiDeviceRun::conclude(const std::optional<Json>& values) {
  workers_.each([](DeviceRun& run) {
    if (!run.target.requested) run.result.reason = "it was not assigned any of the job";
  });
  if (seconds_.empty()) return;
  const auto items = static_cast<double>(job_.items);
  MultiDeviceResult combined{queues_.front().run->result.workload};
  set_samples(combined.seconds, seconds_);
  combined.throughput = {job_.work.value / *combined.seconds.total, job_.work.unit};
  double sum_alone = 0;
  bool all_took_part = queues_.size() > 1;
  for (const DeviceQueue& queue : queues_) {
    Result& result = queue.run->result;
    const Partition share{
        static_cast<double>(queue.done) / items / static_cast<double>(seconds_.size()),
        queue.rate_alone / items * job_.work.value};
    all_took_part = all_took_part && queue.run->is_active && queue.done > 0;
    if (queue.done == 0) {
      if (queue.run->is_active) result.reason = "the job was too small to give it a chunk";
      continue;
    }
    result.share = share;
    sum_alone += share.throughput_alone;
    if (!queue.run->is_active) continue;
    set_samples(result.seconds, seconds_);
    result.throughput = {share.fraction * combined.throughput.value, job_.work.unit};
    if (values) result.values = *values;
    WorkerGroup::pass(*queue.run);
  }
  if (all_took_part) combined.efficiency = combined.throughput.value / sum_alone;
  if (values) {
    combined.values = *values;
    context_.together->push_back(combined);
  }
}

}  // namespace gpucheck::runner
