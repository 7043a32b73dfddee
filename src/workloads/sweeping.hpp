#pragma once

#include "team.hpp"

namespace gpucheck::workloads {

/// Passes the member, with its break-even against the host if that has run.
void conclude_sweep(Team& team, Member& member);

}  // namespace gpucheck::workloads
