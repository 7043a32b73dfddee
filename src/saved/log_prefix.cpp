#include "log_prefix.hpp"

#include <algorithm>

#include "gpucheck/model/text.hpp"

namespace gpucheck::saved {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kBlanks = " \t\r";

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

std::string_view after_any(std::string_view text, std::string_view letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

// Matches a time of day, a date, or a count of seconds. An IP address has more dots.
bool is_time_stamp(std::string_view word) {
  constexpr std::size_t kEpochDigits = 10;
  const std::string shape = shape_of(word);
  return contains(shape, "0:0:0") || contains(shape, "0:0.0") || shape == "0.0" ||
         shape == "0.0:" || (shape.starts_with("0-0-0") && word.find('-') == 4) ||
         word.size() - after_any(word, kDigits).size() >= kEpochDigits;
}

}  // namespace

std::optional<std::size_t> document_start(std::string_view line) {
  constexpr std::size_t kMaxPrefixBytes = 1024;
  for (std::size_t at = 0; at < std::min(line.size(), kMaxPrefixBytes); ++at) {
    if (line.substr(at).starts_with("\":")) break;  // a key, in a document whose start is missing
    if (line[at] != '{' && line[at] != '[') continue;
    const std::string_view next = after_any(line.substr(at + 1, kMaxPrefixBytes), kBlanks);
    const bool is_first = after_any(line.substr(0, at), kBlanks).empty();
    if (next.empty() || next[0] == (line[at] == '{' ? '"' : '{') ||
        (is_first && is_one_of(next[0], "[]}")))
      return at;
  }
  return std::nullopt;
}

bool could_be_json(std::string_view line) {
  line = after_any(line, " \t\r[");
  if (line.empty() || is_one_of(line[0], "\"{:")) return true;
  // A number or a literal, or the end of one where srun has broken a long line.
  line = after_any(after_any(line, "0123456789+-.Eaeflnrstu"), kBlanks);
  if (line.empty() || line[0] == ',') return true;
  const std::string_view rest = after_any(line, " \t\r]}");
  return rest.size() < line.size() && (rest.empty() || is_one_of(rest[0], ",{["));
}

std::string shape_of(std::string_view prefix) {
  std::string shape;
  for (prefix = after_any(prefix, kBlanks); !prefix.empty();) {
    const bool is_number = is_one_of(prefix[0], kDigits);
    const bool is_blank = is_one_of(prefix[0], kBlanks);
    if (is_number && shape.ends_with(' ')) shape.pop_back();
    shape += is_number ? '0' : is_blank ? ' ' : prefix[0];
    prefix =
        is_number || is_blank ? after_any(prefix, is_number ? kDigits : kBlanks) : prefix.substr(1);
  }
  return shape;
}

std::optional<std::size_t> prefix_length(std::string_view line, std::string_view shape) {
  std::string_view rest = after_any(line, kBlanks);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == '0') rest = after_any(rest, kBlanks);
    const std::string_view letters = shape[i] == '0'   ? kDigits
                                     : shape[i] == ' ' ? kBlanks
                                                       : shape.substr(i, 1);
    if (rest.empty() || !is_one_of(rest[0], letters)) return std::nullopt;
    // The prefix ends after one blank. Further blanks may belong to a string.
    const bool is_run = shape[i] == '0' || (shape[i] == ' ' && i + 1 < shape.size());
    rest = is_run ? after_any(rest, letters) : rest.substr(1);
  }
  return line.size() - rest.size();
}

std::string writer_of(std::string_view prefix) {
  std::string writer;
  bool is_in_name = false;  // the digits in rack1.0 and gpu-2024-0-1 are part of a name
  while (!prefix.empty()) {
    const std::size_t length = is_one_of(prefix[0], kDigits)
                                   ? prefix.size() - after_any(prefix, "0123456789:.,-+TZ").size()
                                   : 1;
    const std::string_view word = prefix.substr(0, length);
    if (!is_one_of(word[0], kBlanks) && (length == 1 || is_in_name || !is_time_stamp(word)))
      writer += word;
    is_in_name = is_letter(word[0]) || (is_in_name && is_one_of(word[0], "-_"));
    prefix.remove_prefix(length);
  }
  return writer;
}

Outline outline_of(std::string_view text) {
  Outline outline;
  for (std::string_view rest = text; !(rest = after_any(rest, kBlanks)).empty();) {
    const auto end = std::ranges::find_if(
        rest, [](char letter) { return !is_letter(letter) && !is_one_of(letter, kDigits); });
    const std::string_view word = rest.substr(0, end - rest.begin());
    outline.marks += word.empty() ? rest[0] : after_any(word, kDigits).empty() ? '0' : 'a';
    rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
    outline.ends.push_back(text.size() - rest.size());
  }
  return outline;
}

}  // namespace gpucheck::saved
