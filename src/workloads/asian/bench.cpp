// The same job on one device after the other.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "../load.hpp"
#include "asian.hpp"
#include "conductor.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::asian {
namespace {

// `waiting_shares` are by device id.
void warn_of_busy_cpu(const std::map<std::string, double>& waiting_shares, Report& report) {
  constexpr double kNotableShare = 0.2;
  for (const Result& result : report.results) {
    if (result.workload != kName || !result.speedup ||
        device_of(report, result.device).type != DeviceType::gpu)
      continue;
    const auto share = waiting_shares.find(result.speedup->against);
    if (share == waiting_shares.end() || share->second < kNotableShare) continue;
    add_once(report,
             {.code = "cpu_busy",
              .severity = Severity::warning,
              .cause = "Other work held up the CPU, so the speedup is too high.",
              .evidence = {fmt::format("the threads of {} waited for a core {:.0f}% of the time",
                                       share->first, 100 * share->second)},
              .fix = "Run it again when the machine is quiet.",
              .device = share->first});
  }
}

}  // namespace

void run(const Assignment& assignment) {
  const Settings& settings = assignment.settings;
  Team team(assignment, kName);
  std::map<std::string, double> waiting_shares;
  team.conduct([&] {
    Conductor conductor(assignment, team);
    if (conductor.steps_per_second().empty()) return;
    double slowest = INFINITY;
    for (const auto& [member, speed] : conductor.steps_per_second())
      slowest = std::min(slowest, speed);
    AsianJob job = settings.asian;
    if (job.paths == 0) job.paths = paths_for(job, slowest * settings.effort.run.count());

    conductor.measure({.job = job,
                       .budget = settings.effort.budget,
                       .on_right =
                           [&](Member& member, const Ledger& ledger) {
                             // In a shorter run, threads wait even on an idle machine: to wake up.
                             if (member.result.seconds.total > 0.01)
                               waiting_shares[member.result.device] = ledger.waiting_share();
                             Team::pass(member);
                           }},
                      conductor.auditor_for(job));

    observe_under_load(team, assignment, {{kKeepBusy, nullptr}});
  });
  warn_of_busy_cpu(waiting_shares, assignment.report);
}

SavedKernels build(const Assignment& assignment) {
  SavedKernels kernels;
  Team team(assignment, kName);
  assignment.supervisor.begin("Building the kernel");
  team.conduct([&] {
    send_setups(team, assignment.settings, true);
    team.each([&](Member& member) {
      worker::Message reply = team.await(member);
      reply.body.get_to(member.result.seconds.build);
      member.result.reason = "built, and not run, as --dump asks";
      kernels.push_back({kernel_key(member.target.device), std::move(reply.payload)});
    });
  });
  return kernels;
}

}  // namespace gpucheck::workloads::asian
