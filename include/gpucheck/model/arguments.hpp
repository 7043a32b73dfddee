#pragma once

// Numbers as people type them. Each function throws a UsageError that names the flag, the value
// and what is allowed.

#include <cstdint>
#include <string>
#include <string_view>

#include <functional>
#include "gpucheck/model/statistics.hpp"

namespace gpucheck {

/// A flag and the value given for it.
struct Argument {
  std::string_view flag;
  std::string_view value;
};

/// A flag of the command line, as a workload declares it.
struct Flag {
  std::string names;  ///< "-c,--steps"
  std::string value_name;
  std::string help;
  std::function<void(Argument)> take;  ///< called for each value given, in order
  bool* toggle = nullptr;              ///< set instead, for a flag that takes no value
};

[[noreturn]] void throw_usage_error(Argument argument, std::string_view reason);

/// The number may end in one of `units`, which are in lower case.
double parse_real(Argument argument, double min, double max,
                  std::initializer_list<const char*> units = {});

/// 1048576, 1_000_000, 1e6, 1M or 1Mi.
std::uint64_t parse_count(Argument argument, std::uint64_t min, std::uint64_t max);

/// 10% or 10.
double parse_percent(Argument argument, double min, double max);

/// A count, or the product of up to three: 256, 16x16, 8x8x4.
std::uint64_t parse_shape(Argument argument, std::uint64_t max);

/// Whether KB and MB are powers of ten or of two. On-chip memory always uses powers of two.
enum class Prefixes { decimal, binary };

/// A count, which may end in B: 4Gi, 4GiB, 500MB. `allowed` describes the valid values in the error
/// message.
std::uint64_t parse_bytes(Argument argument, std::uint64_t min, std::uint64_t max,
                          const std::string& allowed, Prefixes prefixes = Prefixes::decimal);

/// 5, 5s, 90sec, 500ms, 2m or 1h30m.
Seconds parse_duration(Argument argument, Seconds min, Seconds max);

/// `count` is an unsigned, or an optional one.
template <class Count>
Flag count_flag(std::string names, std::string help, Count& count, unsigned min, unsigned max) {
  return {std::move(names), "N", std::move(help), [&count, min, max](Argument argument) {
            count = static_cast<unsigned>(parse_count(argument, min, max));
          }};
}

}  // namespace gpucheck
