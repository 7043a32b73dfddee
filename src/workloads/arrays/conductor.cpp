// gpucheck's side of the workload.

#include <fmt/format.h>

#include "../sweeping.hpp"
#include "arrays.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::arrays {
namespace {

std::vector<std::uint64_t> usual_sizes() {
  constexpr std::uint64_t kKi = 1024;
  constexpr std::uint64_t kMi = kKi * kKi;
  return {kKi,       2 * kKi,   4 * kKi,   8 * kKi, 12 * kKi, 16 * kKi, 36 * kKi, 64 * kKi,
          128 * kKi, 256 * kKi, 512 * kKi, kMi,     4 * kMi,  16 * kMi, 64 * kMi};
}

void sweep_one(const Assignment& assignment, Team& team, Member& member) {
  const Settings& settings = assignment.settings;
  const auto sizes = settings.sweep_sizes.empty() ? usual_sizes() : settings.sweep_sizes;
  const std::string label = label_of(member.target.device);
  assignment.supervisor.begin("Timing " + label);
  member.worker->send(Request{sizes, settings.asian.seed, settings.iterations});
  Result& result = member.result;
  Reply reply{.is_last = false};
  while (!reply.is_last) {
    team.await(member, [&](double done) { assignment.supervisor.advance(done); })
        .body.get_to(reply);
    result.points = reply.points;  // in case this is as far as it gets
  }
  member.worker->dismiss();  // the next one needs the memory

  if (reply.fault) return team.fail_check(member, "reference", *reply.fault);
  if (reply.points.empty()) {
    throw worker::Failed(
        {.cause = worker::Failure::Cause::refused_input,
         .detail = fmt::format("--sizes: there is not enough memory for {} elements", sizes[0])});
  }
  if (reply.points.size() < sizes.size()) {
    assignment.report.findings.push_back(
        {.code = "size_skipped",
         .severity = Severity::warning,
         .cause = fmt::format("{} lacks the memory for {} elements or more.", label,
                              sizes[reply.points.size()]),
         .device = result.device});
  }
  result.checks = {{"reference", CheckStatus::pass, "every element of every run matches"}};
  conclude_sweep(team, member);
}

}  // namespace

void sweep(const Assignment& assignment) {
  Team team(assignment, kName);
  team.conduct([&] {
    team.each([](Member& member) { member.worker->send(member.local_id()); });
    team.await_builds();
    team.each([&](Member& member) { sweep_one(assignment, team, member); });
  });
}

}  // namespace gpucheck::workloads::arrays
