#include "team.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpucheck::workloads {

namespace {

// Long enough for a cold compiler on a small board; launches report back far sooner.
constexpr Seconds kPatience(60);

}  // namespace

Team::Team(const Assignment& assignment, std::string_view workload,
           bool (*takes_part)(const devices::Target&))
    : assignment_(assignment) {
  for (const devices::Target& target : assignment.targets) {
    if (takes_part != nullptr && !takes_part(target)) continue;
    Member& member =
        target.device.type == DeviceType::host ? members_.emplace_front() : members_.emplace_back();
    member.target = target;
    member.position = members_.size() - 1;
    member.result = {.workload = std::string(workload),
                     .device = target.device.id,
                     .requested = target.requested};
    os::EnvironmentChanges environment = target.environment;
    environment.merge(devices::environment_for(target.device));
    member.worker.emplace(assignment.supervisor, workload, environment);
  }
}

void Team::conduct(const std::function<void()>& work) {
  try {
    work();
  } catch (const worker::Stopped& stopped) {
    for (Member& member : members_) {
      if (member.working) member.result.reason = stopped.what();
    }
    publish();
    throw;
  }
  each([](Member& member) {
    if (!member.result.reason) member.result.reason = "nothing was left to compare with";
  });
  publish();
}

void Team::each(const std::function<void(Member&)>& step) {
  for (Member& member : members_) attend(member, step);
}

void Team::attend(Member& member, const std::function<void(Member&)>& step) {
  if (member.working) attempt(member, step);
}

void Team::each_passed(const std::function<void(Member&)>& step) {
  for (Member& member : members_) {
    if (member.result.status == Outcome::pass) attempt(member, step);
  }
}

void Team::attempt(Member& member, const std::function<void(Member&)>& step) {
  try {
    step(member);
  } catch (const worker::Failed& failed) {
    const worker::Failure& failure = failed.failure();
    const bool refused = failure.cause == worker::Failure::Cause::refused_input;
    if (!refused) member.result.failed_while = failure.stage;
    record(member, refused ? Outcome::skipped : Outcome::driver_failure,
           refused ? Status::usage_error : Status::driver_failure, describe(failure),
           worker::finding_for(failure, label_of(member.target.device)));
  }
}

worker::Message Team::await(Member& member, const std::function<void(double)>& on_progress) const {
  constexpr Seconds kPatienceWithBystander(15);

  Seconds patience = kPatience;
  if (!member.target.requested && !member.is_host()) {
    // A driver that nobody asked about must not use up the time of those that were asked for.
    const auto left = assignment_.supervisor.time_left();
    patience =
        left ? std::clamp(*left / 2, Seconds(2), kPatienceWithBystander) : kPatienceWithBystander;
  }
  try {
    return member.worker->receive(patience, on_progress);
  } catch (const worker::Stopped& stopped) {
    if (stopped.cause() == worker::Stopped::Cause::deadline) {
      member.working = false;
      member.result.status = Outcome::driver_failure;
      member.result.failed_while = member.worker->stage();
      member.result.reason = fmt::format(
          "was still {} when {}", worker::activity_of(member.worker->stage()), stopped.what());
    }
    throw;
  }
}

void Team::await_builds() {
  assignment_.supervisor.begin("Building the kernel");
  each([&](Member& member) { await(member).body.get_to(member.result.seconds.build); });
}

void Team::wait_for_any(const std::vector<const Member*>& members) {
  std::vector<const worker::Worker*> workers;
  for (const Member* member : members) workers.push_back(&*member->worker);
  worker::Worker::wait_for_any(workers, Seconds(0.05));
}

std::optional<worker::Message> Team::try_await(Member& member) const {
  // A silent device is given up while the others still have time to make up for it.
  const Seconds left = assignment_.supervisor.time_left().value_or(kPatience);
  return member.worker->try_receive(std::clamp(left, Seconds(2), kPatience));
}

bool Team::has_requested_work() const {
  return std::any_of(members_.begin(), members_.end(), [](const Member& member) {
    return member.working && member.target.requested;
  });
}

Member* Team::sound_host() {
  if (members_.empty() || !members_.front().is_host()) return nullptr;
  Member& host = members_.front();
  return host.working || host.result.status == Outcome::pass ? &host : nullptr;
}

void Team::pass(Member& member) {
  member.working = false;
  member.result.status = Outcome::pass;
}

void Team::excuse(Member& member) {
  member.working = false;
  member.worker->dismiss();
}

void Team::reject(Member& member, const std::string& reason) {
  if (member.result.status == Outcome::wrong_result) return;  // the first reason stands
  record(member, Outcome::wrong_result, Status::wrong_result, reason,
         wrong_result_finding(label_of(member.target.device), reason));
}

void Team::fail_check(Member& member, const std::string& name, const std::string& detail) {
  std::vector<Check>& checks = member.result.checks;
  const auto earlier = std::find_if(checks.begin(), checks.end(),
                                    [&](const Check& check) { return check.name == name; });
  (earlier != checks.end() ? *earlier : checks.emplace_back()) = {name, CheckStatus::fail, detail};
  reject(member, fmt::format("{} check: {}", name, detail));
}

void Team::record(Member& member, Outcome outcome, Status status, std::string reason,
                  Finding finding) {
  member.working = false;
  member.worker->dismiss();
  member.result.status = outcome;
  member.result.reason = std::move(reason);
  member.result.throughput.reset();
  member.result.figures.clear();
  member.result.points.clear();
  // The host is no driver: if it computes wrongly, nothing on this machine can be trusted.
  const bool counts =
      member.target.requested || (member.is_host() && outcome == Outcome::wrong_result);
  if (counts) escalate(assignment_.report, status);
  finding.severity = counts ? Severity::error : Severity::warning;
  finding.device = member.target.device.id;
  assignment_.report.findings.push_back(std::move(finding));
}

void Team::publish() {
  std::vector<Result> results(members_.size());
  for (Member& member : members_) {
    if (member.worker) member.worker->dismiss();
    results[member.position] = member.result;
  }
  add_speedups(results, assignment_.report);
  for (Result& result : results) assignment_.report.results.push_back(std::move(result));
}

void add_speedups(std::span<Result> results, const Report& report) {
  const auto is_timed = [](const Result& result) {
    return result.status == Outcome::pass && result.seconds.total > 0.0 && !result.share;
  };
  const Result* fastest = nullptr;
  for (const Result& result : results) {
    const DeviceType type = device_of(report, result.device).type;
    if (!is_timed(result) || (type != DeviceType::cpu && type != DeviceType::host)) continue;
    if (fastest == nullptr || result.seconds.total < fastest->seconds.total) fastest = &result;
  }
  if (fastest == nullptr) return;
  for (Result& result : results) {
    if (!is_timed(result)) continue;
    result.speedup = {*fastest->seconds.total / *result.seconds.total, fastest->device};
  }
}

}  // namespace gpucheck::workloads
