#include "sweeping.hpp"

namespace gpucheck::workloads {

void conclude_sweep(Team& team, Member& member) {
  const Member* host = team.sound_host();
  if (host != nullptr && host != &member)
    member.result.break_even = break_even(member.result.points, host->result.points);
  Team::pass(member);
}

}  // namespace gpucheck::workloads
