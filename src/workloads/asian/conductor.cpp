// gpucheck's side of the workload: it sizes the job, hands it out segment by segment, one device
// at a time, and has every answer checked.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "../load.hpp"
#include "asian.hpp"
#include "gpucheck/os/system.hpp"
#include "ledger.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::asian {
namespace {

// Rounded to two digits, so that it is easy to read and to type again.
std::uint64_t paths_for(const AsianJob& job, double steps) {
  const double paths = steps / job.fixings / static_cast<double>(job.sigmas.size());
  const double bounded = std::clamp(paths, 200.0, static_cast<double>(limits::kMostPaths));
  const double unit = std::pow(10, std::floor(std::log10(bounded)) - 1);
  return std::llround(std::round(bounded / unit) * unit);
}

void send_setups(Team& team, const Settings& settings, bool wants_binary) {
  team.each([&](Member& member) {
    const Device& device = member.target.device;
    const bool loads = settings.load && device.type != DeviceType::host;
    member.worker->send(Setup{member.local_id(), settings.asian, settings.compiler_options,
                              wants_binary, settings.group_size},
                        loads ? kernel_for(*settings.load, device).binary : std::string_view());
  });
}

class Conductor {
 public:
  Conductor(const Assignment& assignment, Team& team)
      : settings_(assignment.settings),
        supervisor_(assignment.supervisor),
        team_(team),
        job_(settings_.asian),
        pool_(os::usable_cpus()) {}

  void run() {
    send_setups(team_, settings_, false);
    solve_exactly();  // while the workers build
    supervisor_.begin("Building the kernel");
    team_.each(
        [&](Member& member) { team_.await(member).body.get_to(member.result.seconds.build); });
    if (!calibrate()) return;

    supervisor_.begin("Computing the reference");
    const Auditor auditor(job_, pool_, [&] { supervisor_.checkpoint(); });
    team_.each([&](Member& member) {
      member.result.job = job_;
      ledgers_.emplace(&member, job_);
    });
    const std::uint64_t total = block_count(job_);
    // Equal segments, so that the last one is not too small to fill a device.
    const std::uint64_t segments = (total + kSegmentBlocks - 1) / kSegmentBlocks;
    const std::uint64_t size = (total + segments - 1) / segments;
    bool anyone_left = true;
    for (std::uint64_t first = 0; first < total && anyone_left; first += size) {
      anyone_left = false;
      team_.each([&](Member& member) {
        run_segment(member, {first, std::min(size, total - first)}, auditor);
        anyone_left = anyone_left || (member.working && member.target.requested);
      });
    }
    team_.each([](Member& member) { member.result.reason = "nothing was left to compare with"; });
  }

 private:
  void solve_exactly() {
    supervisor_.begin("Computing the exact prices");
    exact_.resize(job_.sigmas.size());
    for (std::size_t first = 0; first < exact_.size(); first += pool_.size()) {
      supervisor_.checkpoint();
      supervisor_.advance(static_cast<double>(first) / static_cast<double>(exact_.size()));
      pool_.for_each(std::min(pool_.size(), exact_.size() - first), [&](std::size_t i) {
        exact_[first + i] = exact_value(job_, job_.sigmas[first + i]);
      });
    }
  }

  // False if no device got this far.
  bool calibrate() {
    supervisor_.begin("Warming up");
    std::optional<double> slowest;
    team_.each([&](Member& member) {
      member.worker->send(job_);
      const auto steps_per_second = team_.await(member).body.get<double>();
      slowest = std::min(slowest.value_or(steps_per_second), steps_per_second);
    });
    if (slowest && job_.paths == 0) {
      job_.paths = paths_for(job_, *slowest * settings_.effort.run.count());
    }
    return slowest.has_value();
  }

  void run_segment(Member& member, BlockRange blocks, const Auditor& auditor) {
    Ledger& ledger = ledgers_.at(&member);
    const auto total = static_cast<double>(block_count(job_));
    const auto advance = [&](double fraction) {
      supervisor_.advance(
          (static_cast<double>(blocks.first) + fraction * static_cast<double>(blocks.count)) /
          total);
    };
    supervisor_.begin("Timing " + label_of(member.target.device));
    advance(0);
    const auto iterations = settings_.iterations ? settings_.iterations : ledger.iterations();
    member.worker->send(RunRequest{job_, blocks, iterations, settings_.effort.budget.count()});
    const worker::Message reply = team_.await(member, advance);

    Member* const host = team_.sound_host();
    std::vector<BlockSums>& sums = &member == host ? host_sums_ : device_sums_;
    sums.resize(blocks.count);
    if (reply.payload.size() != sums.size() * sizeof(BlockSums)) {
      throw worker::Failed({.stage = Stage::running, .detail = "its output was cut short"});
    }
    std::memcpy(sums.data(), reply.payload.data(), reply.payload.size());
    ledger.add(blocks, reply.body.get<RunRecord>(), sums, auditor);

    if (host != nullptr && host != &member) {
      const CrossFaults faults = auditor.cross_faults(blocks.first, sums, host_sums_);
      ledger.add_cross(faults.host ? 0 : blocks.count, faults.device);
      if (faults.host) {
        ledgers_.at(host).add_cross(0, faults.host);
        conclude(*host);
      }
    }
    if (ledger.has_fault() || ledger.is_complete()) conclude(member);
  }

  void conclude(Member& member) {
    if (const auto reason = ledgers_.at(&member).conclude(member.result, exact_)) {
      team_.reject(member, *reason);
    } else {
      Team::pass(member);
    }
  }

  const Settings& settings_;
  worker::Supervisor& supervisor_;
  Team& team_;
  AsianJob job_;
  os::ThreadPool pool_;
  std::vector<Exact> exact_;
  std::map<const Member*, Ledger> ledgers_;
  std::vector<BlockSums> host_sums_;
  std::vector<BlockSums> device_sums_;
};

}  // namespace

void run(const Assignment& assignment) {
  Team team(assignment, kName);
  team.conduct([&] {
    Conductor(assignment, team).run();
    observe_under_load(team, assignment, kKeepBusy);
  });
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
