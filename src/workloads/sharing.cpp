#include "sharing.hpp"

#include <algorithm>

namespace gpucheck::workloads {

Sharing::Sharing(const Assignment& assignment, Team& team, SharedJob job)
    : assignment_(assignment), team_(team), job_(std::move(job)) {
  team_.each([&](Member& member) {
    if (member.target.requested) hands_.push_back({&member});
  });
  for (Hand& hand : hands_) time_alone(hand);
}

void Sharing::time_alone(Hand& hand) {
  constexpr Seconds kLongEnough(0.2);
  assignment_.supervisor.begin("Timing " + label_of(hand.member->target.device) + " alone");
  for (std::uint64_t items = 1;;) {
    const auto elapsed = deal({&hand, 1}, items);
    if (!elapsed) break;
    hand.rate = hand.rate_alone = static_cast<double>(items) / elapsed->count();
    if (*elapsed >= kLongEnough || items == job_.items) break;
    const double growth = std::clamp(1.5 * kLongEnough / *elapsed, 2.0, 16.0);
    items = std::min(static_cast<std::uint64_t>(static_cast<double>(items) * growth), job_.items);
  }
  hand.done = 0;
}

bool Sharing::run() {
  assignment_.supervisor.begin("Sharing the job");
  const auto elapsed = deal(hands_, job_.items);
  if (elapsed) {
    seconds_.push_back(elapsed->count());
  } else {
    seconds_.clear();
  }
  return elapsed.has_value();
}

std::optional<Seconds> Sharing::deal(std::span<Hand> hands, std::uint64_t items) {
  Dealer dealer(items, job_.limits);
  const auto start = Clock::now();
  for (std::uint64_t done = 0; done < items;) {
    double team_rate = 0;
    for (Hand& hand : hands) {
      if (hand.member->working) {
        team_rate += hand.rate;
        continue;
      }
      for (const Piece& piece : std::exchange(hand.pieces, {})) dealer.give_back(piece);
    }
    if (team_rate == 0) return std::nullopt;

    // A second piece waits in each worker, so that none idles while its answer travels.
    for (std::size_t held = 0; held < 2; ++held) {
      for (Hand& hand : hands) {
        if (!hand.member->working || hand.pieces.size() > held) continue;
        const auto piece = dealer.take(hand.rate, team_rate);
        if (!piece) continue;
        if (hand.pieces.empty()) hand.busy_since = Clock::now();
        hand.pieces.push_back(*piece);
        hand.member->worker->send(job_.request(*piece));
      }
    }
    std::vector<const Member*> busy;
    for (const Hand& hand : hands) {
      if (!hand.pieces.empty()) busy.push_back(hand.member);
    }
    Team::wait_for_any(busy);
    for (Hand& hand : hands) done += collect(hand);
    assignment_.supervisor.advance(static_cast<double>(done) / static_cast<double>(items));
  }
  return Clock::now() - start;
}

// Gives the number of items that the hand has newly finished.
std::uint64_t Sharing::collect(Hand& hand) {
  const std::uint64_t before = hand.done;
  team_.attend(*hand.member, [&](Member& member) {
    const auto now = Clock::now();
    while (!hand.pieces.empty()) {
      const auto reply = team_.try_await(member);
      if (!reply) break;
      job_.accept(member, hand.pieces.front(), *reply);
      if (!member.working) return;
      hand.done += hand.pieces.front().count;
      hand.pieces.pop_front();
    }
    if (hand.done == before) return;
    // In company a device may be slower than alone, as when two share the same cores.
    const Seconds busy = now - std::exchange(hand.busy_since, now);
    const double lately = static_cast<double>(hand.done - before) / busy.count();
    hand.rate = (hand.rate + std::min(lately, 4 * hand.rate)) / 2;
  });
  return hand.done - before;
}

void Sharing::conclude(const std::optional<std::vector<AsianValue>>& values) {
  team_.each([](Member& member) {
    if (!member.target.requested) member.result.reason = "it took no share";
  });
  if (seconds_.empty()) return;
  const auto items = static_cast<double>(job_.items);
  Teamwork teamwork{hands_.front().member->result.workload};
  set_samples(teamwork.seconds, seconds_);
  teamwork.throughput = {job_.work.value / *teamwork.seconds.total, job_.work.unit};
  double sum_alone = 0;
  bool is_whole_team = hands_.size() > 1;
  for (const Hand& hand : hands_) {
    Result& result = hand.member->result;
    const Share share{static_cast<double>(hand.done) / items / static_cast<double>(seconds_.size()),
                      hand.rate_alone / items * job_.work.value};
    is_whole_team = is_whole_team && hand.member->working && hand.done > 0;
    if (hand.done == 0) {
      if (hand.member->working) result.reason = "the job was too small to give it a piece";
      continue;
    }
    result.share = share;
    sum_alone += share.throughput_alone;
    if (!hand.member->working) continue;
    set_samples(result.seconds, seconds_);
    result.throughput = {share.fraction * teamwork.throughput.value, job_.work.unit};
    if (values) result.values = *values;
    Team::pass(*hand.member);
  }
  if (is_whole_team) teamwork.efficiency = teamwork.throughput.value / sum_alone;
  if (values) {
    teamwork.values = *values;
    assignment_.report.together.push_back(teamwork);
  }
}

}  // namespace gpucheck::workloads
