#include "gpucheck/runner/sensors.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "gpucheck/runner/low_performance.hpp"

namespace gpucheck::runner {
namespace {

using Turn = std::set<DeviceRun*>;

// The utilization sensor averages over up to a second, depending on the card.
constexpr Seconds kMinLoadTime(0.45);
constexpr Seconds kMaxLoadTime(1.5);
constexpr Seconds kBetweenSamples(0.15);

// Returns whether every utilization sensor shows the load.
bool sample_after(Seconds pause, WorkerGroup& workers, const Turn& turn,
                  telemetry::Monitor& monitor) {
  constexpr double kCaughtUpPercent = 96;
  workers.each_passed([&](DeviceRun& run) {
    if (!turn.contains(&run)) return;
    if (const auto fault = run.worker->poll(pause / turn.size()))
      workers.fail_check(run, kOutputCheck, fault->body.get<std::string>());
  });
  const auto gpus = monitor.sample();
  bool has_caught_up = true;
  workers.each_passed([&](DeviceRun& run) {
    const GpuReadings* now =
        turn.contains(&run) ? telemetry::readings_of(run.target.device, gpus) : nullptr;
    if (now == nullptr) return;
    run.result.loaded = *now;
    has_caught_up = has_caught_up && now->load_percent.value.value_or(100) >= kCaughtUpPercent;
  });
  return has_caught_up;
}

void await_readings(Seconds first_pause, WorkerGroup& workers, const Turn& turn,
                    telemetry::Monitor& monitor, Clock::time_point busy_since) {
  for (Seconds pause = first_pause;; pause = kBetweenSamples) {
    const bool has_caught_up = sample_after(pause, workers, turn, monitor);
    if (Clock::now() - busy_since >= (has_caught_up ? kMinLoadTime : kMaxLoadTime)) return;
  }
}

void assess_readings(const DeviceRun& run, Report& report) {
  if (!run.result.loaded || run.target.device.same_as) return;
  std::vector<Finding> findings = telemetry::assess(*run.result.idle, *run.result.loaded);
  // A workload with its own metrics is compared with their peaks instead.
  const auto slow = low_clock(run.target.device, *run.result.loaded);
  if (slow && run.result.figures.empty()) findings.push_back(*slow);
  for (Finding& finding : findings) {
    finding.device = run.target.device.id;
    add_once(report, std::move(finding));
  }
}

}  // namespace

void Sensors::read_idle() {
  idle = monitor.sample(true);
  // On AMD and Intel, a process's load is the difference of two samples.
  const auto lacks_a_load = [](const GpuReadings& gpu) {
    return gpu.processes && std::ranges::any_of(*gpu.processes, [](const ProcessUse& use) {
             return !use.is_compute && !use.load_percent;
           });
  };
  if (std::ranges::none_of(idle, lacks_a_load)) return;
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  idle = monitor.sample();
}

const GpuReadings* idle_readings(const RunContext& context, const DeviceRun& run) {
  return context.sensors != nullptr
             ? telemetry::readings_of(run.target.device, context.sensors->idle)
             : nullptr;
}

void observe_under_load(WorkerGroup& workers, const RunContext& context, const Json& keep_busy,
                        std::optional<Clock::time_point> busy_since) {
  if (context.sensors == nullptr) return;
  std::vector<Turn> turns;
  std::map<DeviceId, std::size_t> turns_taken;
  workers.each_passed([&](DeviceRun& run) {
    const GpuReadings* const idle = idle_readings(context, run);
    if (!run.worker || idle == nullptr) return;
    run.result.idle = *idle;
    const std::size_t turn = turns_taken[run.result.device]++;
    (turn < turns.size() ? turns[turn] : turns.emplace_back()).insert(&run);
  });

  // The card stays busy between turns, so its utilization sensor has to settle only once.
  const Clock::time_point start = busy_since.value_or(Clock::now());
  telemetry::Monitor& monitor = context.sensors->monitor;
  const Turn* previous = nullptr;
  for (const Turn& turn : turns) {
    context.supervisor.begin("Reading the sensors under load");
    workers.each_passed([&](DeviceRun& run) {
      if (!busy_since && turn.contains(&run)) run.worker->send(keep_busy);
    });
    Seconds pause = kBetweenSamples;
    if (previous == nullptr) {
      pause = std::clamp<Seconds>(kMinLoadTime - (Clock::now() - start), {}, pause);
    } else {
      // A killed worker's kernel runs until its process exits, and shows in the occupancy counter
      // slightly longer. Occupancy is averaged between two samples, so take the first one now.
      for (DeviceRun* run : *previous) run->worker.reset();
      sample_after(pause, workers, turn, monitor);
    }
    await_readings(pause, workers, turn, monitor, start);
    for (DeviceRun* run : turn) run->worker->kill();
    previous = &turn;
  }
  workers.each_passed([&](DeviceRun& run) { assess_readings(run, context.report); });
}

}  // namespace gpucheck::runner
