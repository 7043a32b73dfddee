#include "conductor.hpp"

#include <algorithm>
#include <cstring>

#include "gpucheck/os/system.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::asian {

std::uint64_t paths_for(const AsianJob& job, double steps) {
  const double paths = steps / job.fixings / static_cast<double>(job.sigmas.size());
  return to_two_digits(std::clamp(paths, 200.0, static_cast<double>(limits::kMostPaths)));
}

void read_sums(const worker::Message& reply, BlockRange blocks, std::vector<BlockSums>& sums) {
  sums.resize(blocks.count);
  if (reply.payload.size() != sums.size() * sizeof(BlockSums)) {
    throw worker::Failed({.stage = Stage::running, .detail = "its output was cut short"});
  }
  std::memcpy(sums.data(), reply.payload.data(), reply.payload.size());
}

void send_setups(Team& team, const Settings& settings, bool wants_binary) {
  team.each([&](Member& member) {
    const bool loads = settings.load && !member.is_host();
    member.worker->send(
        Setup{member.local_id(), settings.asian, settings.compiler_options, wants_binary,
              settings.group_size},
        loads ? kernel_for(*settings.load, member.target.device).binary : std::string_view());
  });
}

Conductor::Conductor(const Assignment& assignment, Team& team)
    : settings_(assignment.settings),
      supervisor_(assignment.supervisor),
      team_(team),
      pool_(os::usable_cpus()) {
  send_setups(team_, settings_, false);
  solve_exactly();
  team_.await_builds();
  supervisor_.begin("Warming up");
  team_.each([&](Member& member) {
    member.result.auto_sized = settings_.asian.paths == 0 && settings_.sweep_sizes.empty();
    if (!member.is_host() && (settings_.load || !settings_.compiler_options.empty()))
      member.result.compiler_options =
          settings_.load ? "those of a saved kernel" : settings_.compiler_options;
    member.worker->send(settings_.asian);
    speeds_[&member] = team_.await(member).body.get<double>();
  });
}

void Conductor::solve_exactly() {
  const AsianJob& job = settings_.asian;
  supervisor_.begin("Computing the exact prices");
  exact_.resize(job.sigmas.size());
  for (std::size_t first = 0; first < exact_.size(); first += pool_.size()) {
    supervisor_.checkpoint();
    supervisor_.advance(static_cast<double>(first) / static_cast<double>(exact_.size()));
    pool_.for_each(std::min(pool_.size(), exact_.size() - first), [&](std::size_t i) {
      exact_[first + i] = exact_value(job, job.sigmas[first + i]);
    });
  }
}

Auditor Conductor::auditor_for(const AsianJob& job) {
  supervisor_.begin("Computing the reference");
  return {job, pool_, [&] { supervisor_.checkpoint(); }};
}

void Conductor::measure(const Plan& plan, const Auditor& auditor) {
  ledgers_.clear();
  team_.each([&](Member& member) {
    member.result.job = plan.job;
    ledgers_.emplace(&member, plan.job);
  });
  const std::uint64_t total = block_count(plan.job);
  // Equal segments, so that the last one is not too small to fill a device.
  const std::uint64_t segments = (total + kSegmentBlocks - 1) / kSegmentBlocks;
  const std::uint64_t size = (total + segments - 1) / segments;
  for (std::uint64_t first = 0; first < total && (first == 0 || team_.has_requested_work());
       first += size) {
    team_.each([&](Member& member) {
      if (plan.on_one_thread && !member.is_host()) return;
      run_segment(plan, member, {first, std::min(size, total - first)}, auditor);
    });
  }
}

void Conductor::run_segment(const Plan& plan, Member& member, BlockRange blocks,
                            const Auditor& auditor) {
  Ledger& ledger = ledgers_.at(&member);
  const auto total = static_cast<double>(block_count(plan.job));
  const auto advance = [&](double fraction) {
    supervisor_.advance(
        (static_cast<double>(blocks.first) + fraction * static_cast<double>(blocks.count)) / total);
  };
  supervisor_.begin("Timing " + label_of(member.target.device));
  advance(0);
  const auto iterations = settings_.iterations ? settings_.iterations : ledger.iterations();
  member.worker->send({{kMeasure, RunRequest{plan.job, blocks, iterations, plan.budget.count(),
                                             plan.on_one_thread}}});
  const worker::Message reply = team_.await(member, advance);

  Member* const host = team_.sound_host();
  std::vector<BlockSums>& sums = &member == host ? host_sums_ : device_sums_;
  read_sums(reply, blocks, sums);
  ledger.add(blocks, reply.body.get<RunRecord>(), sums, auditor);

  if (host != nullptr && host != &member) {
    const CrossFaults faults = auditor.cross_faults(blocks.first, sums, host_sums_);
    ledger.add_cross(faults.host ? 0 : blocks.count, faults.device);
    if (faults.host) {
      ledgers_.at(host).add_cross(0, faults.host);
      conclude(plan, *host);
    }
  }
  if (ledger.has_fault() || ledger.is_complete()) conclude(plan, member);
}

void Conductor::conclude(const Plan& plan, Member& member) {
  const Ledger& ledger = ledgers_.at(&member);
  ledger.conclude(member.result, exact_);
  for (const Check& check : std::vector(member.result.checks)) {
    if (check.status == CheckStatus::fail)
      return team_.fail_check(member, check.name, check.detail);
  }
  plan.on_right(member, ledger);
}

}  // namespace gpucheck::workloads::asian
