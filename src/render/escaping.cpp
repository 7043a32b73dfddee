#include "escaping.hpp"

#include <cctype>
#include <initializer_list>
#include <utility>

#include "gpucheck/model/text.hpp"

namespace gpucheck::render {
namespace {

std::string replaced(std::string_view text,
                     std::initializer_list<std::pair<std::string_view, std::string_view>> rules) {
  std::string result;
  while (!text.empty()) {
    std::pair step(text.substr(0, 1), text.substr(0, 1));
    for (const auto& rule : rules) {
      if (text.starts_with(rule.first)) step = rule;
    }
    result += step.second;
    text.remove_prefix(step.first.size());
  }
  return result;
}

}  // namespace

std::string markup_text(std::string_view text) {
  // The last two are printable, but no characters of XML.
  return replaced(text, {{"&", "&amp;"},
                         {"<", "&lt;"},
                         {">", "&gt;"},
                         {"\"", "&quot;"},
                         {"\uFFFE", "\uFFFD"},
                         {"\uFFFF", "\uFFFD"}});
}

std::string markdown_text(std::string_view text) {
  text = trimmed(text);
  const auto is_alphanumeric = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  // At the start of a line, "- ", "+ ", "1. " and "1) " begin a list, and "--" or "=" is a rule.
  const std::size_t first = text.find_first_not_of("0123456789");
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view byte = text.substr(at, 1);
    const bool starts_block =
        at == first && contains(at == 0 ? "-+=" : ".)", byte) && !is_alphanumeric(at + 1);
    // Inside a word an underscore is no emphasis, so identifiers stay as they are.
    const bool is_emphasis =
        byte == "_" && !(at > 0 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1));
    if (starts_block || is_emphasis || contains("\\`*[]|~#$", byte)) escaped += '\\';
    escaped += byte;
  }
  return replaced(escaped,
                  {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\n", " "}, {"\r", " "}});
}

std::string csv_text(std::string_view text) {
  // A spreadsheet would run a cell that starts like a formula.
  const std::string_view start = trimmed(text).substr(0, 1);
  const std::string cell =
      (!start.empty() && contains("=+-@", start) ? "'" : "") + replaced(text, {{"\"", "\"\""}});
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::string label_text(std::string_view text) {
  return replaced(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}});
}

}  // namespace gpucheck::render
