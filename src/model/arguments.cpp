#include "gpucheck/model/arguments.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include <algorithm>
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck {
namespace {

using Suffixes = std::map<std::string, double>;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Without blanks around it, a plus sign, or underscores between digits.
std::string plain_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_separator = text[i] == '_' && i > 0 && i + 1 < text.size() &&
                              is_digit(text[i - 1]) && is_digit(text[i + 1]);
    if (!is_separator) plain += text[i];
  }
  return plain;
}

// "1.000", which is one in some countries and a thousand in others.
bool may_group_thousands(std::string_view text) {
  const auto groups = split(text, ".");
  return groups.size() > 1 && groups[0].size() <= 3 && groups[0][0] != '0' &&
         text.find_first_not_of("0123456789.") == std::string_view::npos &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](const auto& group) { return group.size() == 3; });
}

// A finite number, followed by nothing but one of the suffixes.
std::optional<double> read_number(std::string_view typed, const Suffixes& suffixes) {
  const std::string text = plain_number(typed);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const auto suffix = suffixes.find(lower_case(trimmed(text.substr(end - text.data()))));
  if (error != std::errc() || suffix == suffixes.end() || !std::isfinite(value))
    return std::nullopt;
  return value * suffix->second;
}

std::optional<std::uint64_t> read_count(Argument argument, std::string_view typed) {
  const std::string text = plain_number(typed);
  if (may_group_thousands(text))
    throw_usage_error(
        argument,
        "'.' is ambiguous (thousands separator or decimal point); write the number without it");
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

// "90", "90sec" or "1h30m". With several parts each needs a unit, because "1h30" is ambiguous.
std::optional<double> read_seconds(std::string_view text) {
  Suffixes units = {{"", 1}};
  for (const auto& [names, seconds] : {std::pair("ms msec", 1e-3),
                                       {"s sec secs second seconds", 1},
                                       {"m min mins minute minutes", 60},
                                       {"h hr hrs hour hours", 3600},
                                       {"d day days", 86'400}}) {
    for (const std::string& name : split(names, " ")) units[name] = seconds;
  }
  if (const auto whole = read_number(text, units)) return whole;
  units.erase("");
  double total = 0;
  for (text = trimmed(text); !text.empty();) {
    const std::size_t end =
        text.find_first_of("0123456789", text.find_first_not_of("0123456789._"));
    const auto part = read_number(text.substr(0, end), units);
    if (!part) return std::nullopt;
    total += *part;
    text.remove_prefix(std::min(end, text.size()));
  }
  return total;
}

[[noreturn]] void throw_invalid_number(Argument argument, const std::string& allowed) {
  const bool has_comma = contains(argument.value, ",");
  throw_usage_error(
      argument,
      fmt::format("{}give {}",
                  has_comma ? "commas are not accepted (the decimal separator is '.'); " : "",
                  allowed));
}

}  // namespace

void throw_usage_error(Argument argument, std::string_view reason) {
  throw UsageError(
      fmt::format("{} '{}': {}", argument.flag, shortened(printable(argument.value), 200), reason));
}

double parse_real(Argument argument, double min, double max,
                  std::initializer_list<const char*> units) {
  Suffixes suffixes = {{"", 1}};
  for (const char* unit : units) suffixes[unit] = 1;
  const auto value = read_number(argument.value, suffixes);
  if (value >= min && value <= max) return *value;
  throw_invalid_number(argument, fmt::format("a number from {:g} to {:g}", min, max));
}

std::uint64_t parse_count(Argument argument, std::uint64_t min, std::uint64_t max) {
  const auto count = read_count(argument, argument.value);
  if (count >= min && count <= max) return *count;
  const bool is_round = max > 1'000'000 && max % 1'000'000 == 0;
  throw_invalid_number(
      argument,
      fmt::format("a whole number from {} to {}", min,
                  is_round ? fmt::format("{:g}", static_cast<double>(max)) : std::to_string(max)));
}

double parse_percent(Argument argument, double min, double max) {
  const auto value = read_number(argument.value, {{"", 1}, {"%", 1}});
  if (value >= min && value <= max) return *value;
  throw_invalid_number(argument, fmt::format("a percentage from {:g}% to {:g}%", min, max));
}

std::uint64_t parse_shape(Argument argument, std::uint64_t max) {
  std::string text = lower_case(argument.value);
  constexpr std::string_view kTimes = "×";
  for (std::size_t at = 0; (at = text.find(kTimes)) != std::string::npos;)
    text.replace(at, kTimes.size(), "x");
  const auto sides = split(text, "x*");
  if (sides.size() < 2) return parse_count(argument, 1, max);
  std::uint64_t product = 1;
  for (const std::string& side : sides)
    product *= std::min(read_count(argument, side).value_or(0), max + 1);
  if (sides.size() <= 3 && product >= 1 && product <= max) return product;
  throw_usage_error(
      argument,
      fmt::format("give up to three whole numbers whose product is 1 to {}, such as 16x16", max));
}

std::uint64_t parse_bytes(Argument argument, std::uint64_t min, std::uint64_t max,
                          const std::string& allowed, Prefixes prefixes) {
  std::string text = lower_case(trimmed(argument.value));
  if (text.ends_with('b')) text.pop_back();
  if (prefixes == Prefixes::binary && (text.ends_with('k') || text.ends_with('m'))) text += 'i';
  const auto count = read_count(argument, text);
  if (count >= min && count <= max) return *count;
  throw_invalid_number(argument, allowed);
}

Seconds parse_duration(Argument argument, Seconds min, Seconds max) {
  const auto seconds = read_seconds(argument.value);
  if (seconds >= min.count() && seconds <= max.count()) return Seconds(*seconds);
  throw_invalid_number(
      argument, fmt::format("a duration from {:g}s to {:g}h, such as 5, 90s or 1h30m", min.count(),
                            max.count() / 3600));
}

}  // namespace gpucheck
