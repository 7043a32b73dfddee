#pragma once

// The parts of doctor that every command needs. investigation.hpp and verdict.hpp have the engine.

#include <cstdint>
#include <string_view>
#include <vector>

#include "gpucheck/model/finding.hpp"
#include "gpucheck/worker/channel.hpp"

namespace gpucheck::doctor {

inline constexpr std::string_view kNodeService = "nodes";
/// Opens device nodes for open_nodes().
void serve_nodes(worker::Channel& channel);

/// Puts the limit before the findings that it could have caused, and takes their advice away.
void allow_for_address_space_limit(std::uint64_t limit_bytes, std::vector<Finding>& findings);

}  // namespace gpucheck::doctor
