#pragma once

// Numbers as people type them. Each function throws a UsageError that names the flag, the value
// and what is allowed.

#include <cstdint>
#include <string>
#include <string_view>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::cli {

/// A flag and the value given for it.
struct Argument {
  std::string_view flag;
  std::string_view value;
};

[[noreturn]] void refuse(Argument argument, std::string_view reason);

double parse_real(Argument argument, double least, double most);

/// 1048576, 1e6, 1M or 1Mi.
std::uint64_t parse_count(Argument argument, std::uint64_t least, std::uint64_t most);

/// 10% or 10.
double parse_percent(Argument argument, double least, double most);

/// A count, which may end in B: 4Gi, 4GiB, 500MB. `allowed` is for the refusal.
std::uint64_t parse_bytes(Argument argument, std::uint64_t least, std::uint64_t most,
                          const std::string& allowed);

/// 5, 5s, 500ms, 2m or 1h.
Seconds parse_duration(Argument argument, Seconds least, Seconds most);

}  // namespace gpucheck::cli
