#include "load.hpp"

#include <algorithm>

#include "gpucheck/telemetry/assessment.hpp"

namespace gpucheck::workloads {

void observe_under_load(Team& team, const Assignment& assignment, const Json& keep_busy) {
  // A load sensor averages over as much as a second, depending on the card.
  constexpr Seconds kShortest(0.45);
  constexpr Seconds kLongest(1.5);
  constexpr Seconds kBetweenSamples(0.15);
  constexpr double kCaughtUpPercent = 96;
  if (assignment.sensors == nullptr) return;

  std::size_t observed = 0;
  team.each_passed([&](Member& member) {
    if (!member.worker) return;
    if (const GpuReadings* idle =
            telemetry::readings_of(member.target.device, assignment.sensors->idle)) {
      member.result.idle = *idle;
      member.worker->send(keep_busy);
      ++observed;
    }
  });
  if (observed == 0) return;

  assignment.supervisor.begin("Reading the sensors under load");
  const auto start = Clock::now();
  for (bool is_done = false; !is_done;) {
    team.each_passed([&](Member& member) {
      if (!member.result.idle) return;
      if (const auto fault = member.worker->poll(kBetweenSamples / observed))
        team.fail_check(member, kOutputCheck, fault->body.get<std::string>());
    });
    const auto gpus = assignment.sensors->monitor.sample();
    bool has_caught_up = true;
    team.each_passed([&](Member& member) {
      const GpuReadings* now =
          member.result.idle ? telemetry::readings_of(member.target.device, gpus) : nullptr;
      if (now == nullptr) return;
      member.result.loaded = *now;
      has_caught_up = has_caught_up && now->load_percent.value.value_or(100) >= kCaughtUpPercent;
    });
    is_done = Clock::now() - start >= (has_caught_up ? kShortest : kLongest);
  }

  team.each_passed([&](Member& member) {
    if (member.worker) member.worker->dismiss();
    if (!member.result.loaded || member.target.device.same_as) return;
    for (Finding& finding : telemetry::assess(*member.result.idle, *member.result.loaded)) {
      finding.device = member.target.device.id;
      add_once(assignment.report, std::move(finding));
    }
  });
}

}  // namespace gpucheck::workloads
