#include "quantities.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::cli {
namespace {

using Suffixes = std::map<std::string, double>;

std::string_view without_plus(std::string_view text) {
  text = trimmed(text);
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

// A finite number, followed by nothing but one of the suffixes.
std::optional<double> read_number(std::string_view text, const Suffixes& suffixes) {
  text = without_plus(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const auto suffix = suffixes.find(lower_case(trimmed(text.substr(end - text.data()))));
  if (error != std::errc() || suffix == suffixes.end() || !std::isfinite(value))
    return std::nullopt;
  return value * suffix->second;
}

std::optional<std::uint64_t> read_count(std::string_view text) {
  text = without_plus(text);
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && end == text.data() + text.size()) return count;

  static const Suffixes suffixes = {{"", 1},        {"k", 1e3},     {"m", 1e6},
                                    {"g", 1e9},     {"t", 1e12},    {"ki", 0x1p10},
                                    {"mi", 0x1p20}, {"gi", 0x1p30}, {"ti", 0x1p40}};
  const auto value = read_number(text, suffixes);
  // Beyond 2^53 a double would round the count.
  if (!value || *value < 0 || *value >= 0x1p53) return std::nullopt;
  // 1.1M is whole although 1.1 * 1e6 is not quite.
  if (std::abs(*value - std::round(*value)) > *value * 0x1p-51) return std::nullopt;
  return std::llround(*value);
}

[[noreturn]] void refuse_number(Argument argument, const std::string& allowed) {
  const bool has_comma = contains(argument.value, ",");
  refuse(
      argument,
      fmt::format("{}give {}",
                  has_comma ? "a comma is not read (the decimal mark is a point); " : "", allowed));
}

}  // namespace

void refuse(Argument argument, std::string_view reason) {
  throw UsageError(
      fmt::format("{} '{}': {}", argument.flag, shortened(printable(argument.value), 200), reason));
}

double parse_real(Argument argument, double least, double most) {
  const auto value = read_number(argument.value, {{"", 1}});
  if (value >= least && value <= most) return *value;
  refuse_number(argument, fmt::format("a number from {:g} to {:g}", least, most));
}

std::uint64_t parse_count(Argument argument, std::uint64_t least, std::uint64_t most) {
  const auto count = read_count(argument.value);
  if (count >= least && count <= most) return *count;
  const bool is_round = most > 1'000'000 && most % 1'000'000 == 0;
  refuse_number(argument, fmt::format("a whole number from {} to {}", least,
                                      is_round ? fmt::format("{:g}", static_cast<double>(most))
                                               : std::to_string(most)));
}

double parse_percent(Argument argument, double least, double most) {
  const auto value = read_number(argument.value, {{"", 1}, {"%", 1}});
  if (value >= least && value <= most) return *value;
  refuse_number(argument, fmt::format("a share from {:g}% to {:g}%", least, most));
}

std::uint64_t parse_bytes(Argument argument, std::uint64_t least, std::uint64_t most,
                          const std::string& allowed) {
  std::string_view text = trimmed(argument.value);
  if (text.ends_with('B') || text.ends_with('b')) text.remove_suffix(1);
  const auto count = read_count(text);
  if (count >= least && count <= most) return *count;
  refuse_number(argument, allowed);
}

Seconds parse_duration(Argument argument, Seconds least, Seconds most) {
  static const Suffixes suffixes = {{"", 1},   {"ms", 1e-3}, {"s", 1},
                                    {"m", 60}, {"min", 60},  {"h", 3600}};
  const auto seconds = read_number(argument.value, suffixes);
  if (seconds >= least.count() && seconds <= most.count()) return Seconds(*seconds);
  refuse_number(argument, fmt::format("a duration from {:g}s to {:g}h, such as 5, 5s or 2m",
                                      least.count(), most.count() / 3600));
}

}  // namespace gpucheck::cli
