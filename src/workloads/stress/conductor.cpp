// gpucheck's side: it follows the workers and the sensors, and judges.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "../team.hpp"
#include "allotment.hpp"
#include "chronicle.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/workloads/stress.hpp"
#include "patterns.hpp"
#include "protocol.hpp"
#include "warnings.hpp"

namespace gpucheck::workloads::stress {
namespace {

class Overseer {
 public:
  Overseer(const Assignment& assignment, Team& team, const Options& options)
      : assignment_(assignment), team_(team), options_(options) {}

  void start() {
    team_.each([&](Member& member) {
      member.worker->send(Setup{member.local_id(), assignment_.settings.asian.seed});
    });
    team_.await_builds();

    std::map<const Member*, Room> rooms;
    team_.each([&](Member& member) { rooms[&member] = team_.await(member).body.get<Room>(); });
    const auto on_host = std::count_if(rooms.begin(), rooms.end(), [](const auto& entry) {
      return entry.second.shares_host_memory;
    });
    team_.each([&](Member& member) {
      Result& result = member.result;
      if (const auto* idle =
              telemetry::readings_of(member.target.device, assignment_.sensors->idle))
        result.idle = *idle;
      result.stress = allot_memory(options_, rooms.at(&member), result.idle, on_host);
    });
    if (assignment_.report.status == Status::usage_error) return stop("not started");
    team_.each([&](Member& member) {
      chronicles_.try_emplace(&member, member.result.idle);
      member.worker->send(Orders{options_.duration.count(), member.result.stress->wanted_bytes});
    });
    start_ = Clock::now();
  }

  void follow(const Display& display) {
    constexpr Seconds kBetweenSamples(0.5);
    for (Seconds next_sample(0); team_.has_requested_work();) {
      std::vector<Member*> working;
      team_.each([&](Member& member) { working.push_back(&member); });
      Team::wait_for_any({working.begin(), working.end()});
      std::vector<Member*> finished;
      for (Member* member : working) {
        bool goes_on = false;  // nor does it if its worker fails
        team_.attend(*member, [&](Member&) { goes_on = listen(*member); });
        if (!goes_on) finished.push_back(member);
      }
      const Seconds elapsed = Clock::now() - start_;
      if (elapsed >= next_sample || !finished.empty()) {
        sample(working, elapsed);
        next_sample = elapsed + kBetweenSamples;
      }
      for (Member* member : finished) {
        // A card that fails after its errors is still a wrong one.
        if (member->result.status == Outcome::driver_failure) conclude(*member, false);
        team_.attend(*member, [&](Member&) { conclude(*member, true); });
      }
      if (options_.stop_on_error && assignment_.report.status == Status::wrong_result)
        stop("stopped at another device's error");

      std::vector<const Result*> results;
      for (const auto& [member, chronicle] : chronicles_) results.push_back(&member->result);
      display(results, elapsed / options_.duration);
    }
  }

  // For the devices that are still under test. Errors that they have made stand.
  void stop(const std::string& reason) {
    team_.each([&](Member& member) {
      member.result.reason = reason;
      if (member.result.stress) conclude(member, false);
    });
  }

  // Also for a device that failed: what it went through may be the cause.
  void add_warnings() {
    for (const auto& [member, chronicle] : chronicles_) {
      for (Finding& finding :
           warnings_about(member->result, member->target.device, chronicle.blind_since(),
                          assignment_.sensors->monitor.problems()))
        assignment_.report.findings.push_back(std::move(finding));
    }
  }

 private:
  // False once the device's test is over.
  bool listen(Member& member) {
    StressRecord& record = *member.result.stress;
    while (const auto reply = team_.try_await(member)) {
      const auto update = reply->body.get<Update>();
      record.progress = update.progress;
      if (update.operations_per_second)
        chronicles_.at(&member).add_speed(*update.operations_per_second, record);
      if (update.is_last || (options_.stop_on_error && record.progress.error_count > 0))
        return false;
    }
    return true;
  }

  void sample(const std::vector<Member*>& members, Seconds elapsed) {
    const auto gpus = assignment_.sensors->monitor.sample(true);
    for (Member* member : members) {
      const GpuReadings* gpu = telemetry::readings_of(member->target.device, gpus);
      StressRecord& record = *member->result.stress;
      chronicles_.at(member).add_sample(elapsed.count(), gpu, record);
      if (gpu == nullptr || !member->working) continue;
      // The link and the clocks count as they are under load, which has ended at the last sample.
      if (elapsed < options_.duration || !member->result.loaded) member->result.loaded = *gpu;
      if (gpu->temperature_celsius.value > options_.max_temperature_celsius) {
        overheat(*member, *gpu->temperature_celsius.value);
      } else if (options_.stop_on_error && record.new_ecc_uncorrected_errors > 0.0) {
        conclude(*member, false);
      }
    }
  }

  void overheat(Member& member, double celsius) {
    member.result.reason = fmt::format("stopped at {:.0f} °C", celsius);
    escalate(assignment_.report, Status::below_expectation);
    assignment_.report.findings.push_back(
        {.code = "too_hot",
         .cause = fmt::format("{} is at {:.0f} °C, so its test was stopped.",
                              member.target.device.id, celsius),
         .evidence = {fmt::format("--max-temperature is {:g} °C",
                                  options_.max_temperature_celsius)},
         .fix = "Check the fans, the dust and the airflow.",
         .device = member.target.device.id});
    conclude(member, false);
  }

  void conclude(Member& member, bool is_over) {
    Result& result = member.result;
    const StressRecord& record = *result.stress;
    const StressProgress& progress = record.progress;
    if (progress.error_count > 0 || record.new_ecc_uncorrected_errors > 0.0)
      return team_.reject(member, fault_in(record));
    if (!is_over) return Team::excuse(member);
    // A driver may keep some memory to itself, but half is no longer the test asked for.
    if (2 * progress.allocated_bytes < record.wanted_bytes) {
      throw worker::Failed(
          {.stage = Stage::running,
           .detail = fmt::format("it gave only {} of {} MiB", progress.allocated_bytes >> 20,
                                 record.wanted_bytes >> 20)});
    }
    result.checks = {
        {"compute", CheckStatus::pass,
         counted(progress.compute_launches, "launch", "launches") + " matched the host's"},
        progress.tested_bytes > 0
            ? Check{"memory", CheckStatus::pass,
                    fmt::format("{} MiB kept their patterns", progress.tested_bytes >> 20)}
            : Check{"memory", CheckStatus::not_run, "no memory was asked for"}};
    if (record.last_operations_per_second)
      result.throughput = {*record.last_operations_per_second, kOperationsPerSecond};
    Team::pass(member);
    member.worker->dismiss();
  }

  static std::string fault_in(const StressRecord& record) {
    const StressProgress& progress = record.progress;
    if (progress.error_count == 0)
      return fmt::format("its memory had {:.0f} uncorrectable ECC errors",
                         *record.new_ecc_uncorrected_errors);
    return counted(progress.error_count, "error") +
           (progress.errors.empty() ? "" : "; the first in " + describe(progress.errors[0]));
  }

  const Assignment& assignment_;
  Team& team_;
  const Options& options_;
  std::map<Member*, Chronicle> chronicles_;
  Clock::time_point start_;
};

}  // namespace

void run(const Assignment& assignment, const Options& options, const Display& display) {
  Team team(assignment, kName);
  team.conduct([&] {
    Overseer overseer(assignment, team, options);
    try {
      overseer.start();
      overseer.follow(display);
    } catch (const worker::Stopped& stopped) {
      overseer.stop(stopped.what());
      overseer.add_warnings();
      throw;
    }
    overseer.add_warnings();
  });
}

}  // namespace gpucheck::workloads::stress
