// gpucheck's side of every gauge.

#include <fmt/format.h>

#include "gauge.hpp"
#include "gauge_protocol.hpp"
#include "hardware_limits.hpp"
#include "load.hpp"

namespace gpucheck::workloads {
namespace {

void read_gauge(const Assignment& assignment, Team& team, Member& member) {
  const Device& device = member.target.device;
  Result& result = member.result;
  assignment.supervisor.begin(fmt::format("Measuring {} on {}", result.workload, label_of(device)));
  member.worker->send(kMeasureOnce);
  const auto reply = team.await(member).body.get<GaugeReply>();
  if (reply.fault) return team.fail_check(member, kOutputCheck, *reply.fault);
  result.checks = {{kOutputCheck, CheckStatus::pass, "all that was timed gave what it must"}};
  result.figures = reply.figures;
  const GpuReadings* sensors = assignment.sensors != nullptr
                                   ? telemetry::readings_of(device, assignment.sensors->idle)
                                   : nullptr;
  for (Figure& figure : result.figures) {
    set_limit(figure, result.workload,
              {device, reply.architecture, reply.shares_host_memory, sensors});
    if (!result.throughput && figure.value && figure.unit != kSeconds)
      result.throughput = {*figure.value, figure.unit};
  }
  Team::pass(member);
  if (lowest_share(result) == nullptr) member.worker.reset();  // frees its memory
}

}  // namespace

void conduct_gauge(const Assignment& assignment, std::string_view workload) {
  Team team(assignment, workload, [](const devices::Target& target) {
    return target.requested && target.device.type != DeviceType::host;
  });
  team.conduct([&] {
    const Settings& settings = assignment.settings;
    team.each([&](Member& member) {
      member.worker->send(GaugeSetup{member.local_id(), settings.asian.seed, settings.iterations});
    });
    team.await_builds();
    team.each([&](Member& member) { read_gauge(assignment, team, member); });

    // Only now, because reading sensors would disturb the timing.
    observe_under_load(team, assignment, nullptr);
    team.each_passed([&](Member& member) {
      if (const Figure* low = lowest_share(member.result))
        assignment.report.findings.push_back(
            explain_low_share(member.result, *low, member.target.device));
    });
  });
}

}  // namespace gpucheck::workloads
