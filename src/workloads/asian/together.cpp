// One job on several devices at once. A fast device makes more block sums than could be sent here
// in time, so pieces come back as totals, and a spread of them is checked after the clock stops.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../sharing.hpp"
#include "../thinner.hpp"
#include "asian.hpp"
#include "conductor.hpp"
#include "estimate.hpp"
#include "gpucheck/model/text.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::asian {
namespace {

struct KeptPiece {
  BlockRange blocks;
  PieceRecord record;
};

// An even spread of one device's pieces, in bounded memory.
struct Portfolio {
  std::vector<KeptPiece> kept;
  std::uint64_t blocks = 0;
  Thinner thinner{128};

  void add(KeptPiece piece) {
    blocks += piece.blocks.count;
    thinner.offer(std::move(piece), kept);
  }
};

// The numbers below `count`, from the last on, such that any start of the list is spread over all.
std::vector<std::size_t> spread_order(std::size_t count) {
  auto stride = static_cast<std::size_t>(0.382 * static_cast<double>(count));  // the golden section
  while (std::gcd(stride, count) > 1) ++stride;
  std::vector<std::size_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = count - 1 - i * stride % count;
  return order;
}

class JointRun {
 public:
  JointRun(const Assignment& assignment, Team& team, Conductor& conductor, const AsianJob& job)
      : assignment_(assignment),
        team_(team),
        conductor_(conductor),
        job_(job),
        auditor_(conductor.auditor_for(job)),
        totals_(job.sigmas.size()) {}

  void run() {
    Sharing sharing(
        assignment_, team_,
        {.items = block_count(job_),
         .limits = {Seconds(0.002), Seconds(0.05), kSegmentBlocks},
         .work = {total_steps(job_), kStepsPerSecond},
         .request =
             [&](Piece piece) {
               return Json{{kPiece, PieceRequest{job_, {piece.first, piece.count}}}};
             },
         .accept =
             [&](Member& member, Piece piece, const worker::Message& reply) {
               accept(member, {{piece.first, piece.count}, reply.body.get<PieceRecord>()});
             }});
    portfolios_.clear();
    std::optional<std::vector<AsianValue>> values;
    Check exact;
    for (unsigned left = assignment_.settings.iterations.value_or(1);
         left > 0 && exact.status != CheckStatus::fail; --left) {
      totals_.assign(totals_.size(), {});
      if (!sharing.run()) return sharing.conclude(std::nullopt);
      values = estimate_all(job_, totals_, conductor_.exact());
      exact = check_against_exact(job_, *values, conductor_.exact());
    }

    for (auto& [member, portfolio] : portfolios_) audit(*member, portfolio);
    const bool has_culprit = is_any_wrong();
    for (auto& [member, portfolio] : portfolios_) {
      if (has_culprit || !member->working) continue;
      member->result.checks.push_back(exact);
      if (exact.status == CheckStatus::fail) team_.fail_check(*member, exact.name, exact.detail);
    }
    sharing.conclude(is_any_wrong() ? std::nullopt : values);
  }

 private:
  [[nodiscard]] bool is_any_wrong() const {
    return std::any_of(portfolios_.begin(), portfolios_.end(), [](const auto& entry) {
      return entry.first->result.status == Outcome::wrong_result;
    });
  }

  void accept(Member& member, KeptPiece piece) {
    for (std::size_t k = 0; k < totals_.size(); ++k) {
      const Moments& sums = piece.record.totals.at(k);
      if (!std::isfinite(sums.payoff + sums.payoff_squared + sums.vega + sums.vega_squared))
        return team_.fail_check(member, "replay",
                                piece_name(piece) + " holds a NaN, or was never written");
    }
    for (std::size_t k = 0; k < totals_.size(); ++k) totals_[k] += piece.record.totals[k];
    portfolios_[&member].add(std::move(piece));
  }

  [[nodiscard]] std::string piece_name(const KeptPiece& piece) const {
    return fmt::format("the piece of {} from {}", counted(piece.blocks.count, "block"),
                       block_name(job_, piece.blocks.first));
  }

  void audit(Member& member, const Portfolio& portfolio) {
    assignment_.supervisor.begin("Checking " + label_of(member.target.device));
    // Also for a device that has died since, because its sums are in the prices.
    std::map<std::uint64_t, BlockSums> ends;
    for (const auto& [blocks, record] : portfolio.kept)
      ends[blocks.first + blocks.count - 1] = record.last;
    if (const auto fault = auditor_.replay_fault(ends))
      return team_.fail_check(member, "replay", *fault);

    std::uint64_t repeated = 0;
    std::uint64_t crossed = 0;
    const auto start = Clock::now();
    for (const std::size_t index : spread_order(portfolio.kept.size())) {
      const KeptPiece& piece = portfolio.kept[index];
      if (!member.working ||
          (repeated > 0 && Clock::now() - start > assignment_.settings.effort.budget))
        break;
      if (run_again(member, piece)) crossed += piece.blocks.count;
      repeated += piece.blocks.count;
    }
    if (!member.working) return;
    const auto of_its = [&](std::uint64_t count) {
      return fmt::format("{} of its {}", count, counted(portfolio.blocks, "block"));
    };
    member.result.checks = {
        {"repeat", CheckStatus::pass, of_its(repeated) + " gave the same totals again"},
        {"replay", CheckStatus::pass,
         of_its(ends.size()) +
             ", and the job's sample among the repeated ones, match the reference"},
        crossed > 0 ? Check{"cross", CheckStatus::pass, of_its(crossed) + " match the host's"}
                    : Check{"cross", CheckStatus::not_run, why_not_crossed(member.result)}};
  }

  // False if the member failed.
  bool fetch(Member& member, BlockRange blocks, std::vector<BlockSums>& sums) {
    team_.attend(member, [&](Member&) {
      member.worker->send({{kMeasure, RunRequest{job_, blocks, 1}}});
      const worker::Message reply = team_.await(member);
      read_sums(reply, blocks, sums);
      if (const auto fault = repeat_fault(job_, reply.body.get<RunRecord>()))
        team_.fail_check(member, "repeat", *fault);
    });
    return member.working;
  }

  // True if the host has confirmed the piece.
  bool run_again(Member& member, const KeptPiece& piece) {
    const std::uint64_t first = piece.blocks.first;
    if (!fetch(member, piece.blocks, sums_)) return false;
    if (totals_of(job_, first, sums_) != piece.record.totals) {
      team_.fail_check(member, "repeat", piece_name(piece) + " gave other sums the second time");
    } else if (const auto fault = auditor_.replay_fault(first, sums_)) {
      team_.fail_check(member, "replay", *fault);
    }
    Member* const host = team_.sound_host();
    if (!member.working || host == nullptr || host == &member ||
        !fetch(*host, piece.blocks, host_sums_))
      return false;
    const CrossFaults faults = auditor_.cross_faults(first, sums_, host_sums_);
    if (faults.device) team_.fail_check(member, "cross", *faults.device);
    if (faults.host) team_.fail_check(*host, "cross", *faults.host);
    return !faults.device && !faults.host;
  }

  const Assignment& assignment_;
  Team& team_;
  Conductor& conductor_;
  AsianJob job_;
  Auditor auditor_;
  std::vector<Moments> totals_;
  std::map<Member*, Portfolio> portfolios_;
  std::vector<BlockSums> sums_, host_sums_;
};

}  // namespace

void run_together(const Assignment& assignment) {
  Team team(assignment, kName);
  team.conduct([&] {
    Conductor conductor(assignment, team);
    double speed = 0;
    for (const auto& [member, own] : conductor.steps_per_second())
      speed += member->target.requested ? own : 0;
    AsianJob job = assignment.settings.asian;
    // It runs once, where a single device's job runs at least three times.
    if (job.paths == 0)
      job.paths = paths_for(job, 3 * speed * assignment.settings.effort.run.count());
    team.each([&](Member& member) { member.result.job = job; });
    JointRun(assignment, team, conductor, job).run();
  });
}

}  // namespace gpucheck::workloads::asian
