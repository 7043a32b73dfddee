#include "gpucheck/model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace gpucheck {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

// The length of the printable character that starts `bytes`, or 0.
std::size_t printable_prefix(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (bytes.size() < length) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : bytes.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kLowest = {0, 0, 0xA0, 0x800, 0x10000};  // 0x80-0x9F control
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  const bool invisible = code == 0xFEFF || (code >= 0x2028 && code <= 0x202E) ||
                         (code >= 0x2066 && code <= 0x2069);  // BOM, separators, text direction
  return code >= kLowest.at(length) && code <= 0x10FFFF && !surrogate && !invisible ? length : 0;
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = printable_prefix(bytes);
    if (length > 0) {
      text += bytes.substr(0, length);
    } else if (bytes[0] == '\t') {
      text += ' ';
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::size_t length_of(std::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_continuation);
}

std::string shortened(std::string_view text, std::size_t limit) {
  if (length_of(text) <= limit) return std::string(text);
  const std::string_view mark = std::string_view("...").substr(0, limit);
  std::size_t end = 0;
  for (std::size_t kept = mark.size(); kept < limit; ++kept) {
    ++end;
    while (is_continuation(text[end])) ++end;
  }
  return std::string(text.substr(0, end)).append(mark);
}

std::string shell_word(std::string_view bytes) {
  const auto is_plain = [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || contains("_-+./:,=@", {&byte, 1});
  };
  if (!bytes.empty() && std::all_of(bytes.begin(), bytes.end(), is_plain))
    return std::string(bytes);
  if (printable(bytes) == bytes && !contains(bytes, "'")) return fmt::format("'{}'", bytes);
  std::string word = "$'";
  for (const char byte : bytes) {
    word += is_plain(byte) ? std::string(1, byte)
                           : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return word + '\'';
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string counted(std::size_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", count, singular)
                        : fmt::format("{} {}", count, plural);
}

}  // namespace gpucheck
