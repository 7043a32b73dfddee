#include "../layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "../html_layout.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::render {
namespace {

constexpr std::string_view kGap = "  ";

std::vector<std::size_t> column_widths(const std::vector<Column>& columns,
                                       const std::vector<Row>& rows, const Style& style) {
  constexpr std::size_t kNarrowest = 12;
  std::vector<std::size_t> widths(columns.size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], length_of(row[i].text));
  }
  const std::size_t total =
      std::accumulate(widths.begin(), widths.end(), widths.size() * kGap.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].fit == Column::shrinking && total > style.columns && widths[i] > kNarrowest) {
      widths[i] -= std::min(total - style.columns, widths[i] - kNarrowest);
    }
  }
  return widths;
}

}  // namespace

std::string paint(std::string_view text, Tone tone, const Style& style) {
  constexpr std::array kCodes = {"0", "1", "2", "1;32", "1;33", "1;31"};
  if (!style.color || tone == Tone::plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(tone)), text);
}

std::string wrapped(std::string_view lead, std::string_view text, const Style& style, Tone tone) {
  if (style.is_html) return html_line(lead, text, tone);
  const std::size_t indent = length_of(lead);
  std::string lines(lead);
  std::string line;
  for (const std::string& word : split(text, " ")) {
    if (!line.empty() && indent + length_of(line) + 1 + length_of(word) > style.columns) {
      lines += paint(line, tone, style) + '\n' + std::string(indent, ' ');
      line.clear();
    }
    line += line.empty() ? word : ' ' + word;
  }
  return lines + paint(line, tone, style) + '\n';
}

std::string labelled(std::string_view label, std::string_view text, const Style& style) {
  return wrapped(fmt::format("  {:<12}", label), text, style);
}

void Notes::add(const std::string& note, const std::string& subject) {
  const auto same = std::ranges::find_if(all, [&](const auto& one) { return one.first == note; });
  if (same == all.end()) {
    all.emplace_back(note, subject);
  } else {
    same->second += ", " + subject;
  }
}

std::string stacked(const std::vector<std::string>& sections) {
  std::string text;
  for (const std::string& section : sections) {
    if (!section.empty()) text += text.empty() ? section : '\n' + section;
  }
  return text;
}

std::string table(const std::vector<Column>& columns, const std::vector<Row>& rows,
                  const Style& style) {
  if (rows.empty()) return {};
  if (style.is_html) return html_table(columns, rows);
  std::vector<Row> all(1);
  for (const Column& column : columns) all[0].push_back({column.title, Tone::faint});
  all.insert(all.end(), rows.begin(), rows.end());
  // The rows of a damaged saved run can be of any length.
  for (Row& row : all) row.resize(std::min(row.size(), columns.size()));
  const std::vector<std::size_t> widths = column_widths(columns, all, style);

  std::string text;
  for (const Row& row : all) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = shortened(row[i].text, widths[i]);
      const std::string padding(widths[i] - length_of(cell), ' ');
      const std::string painted = paint(cell, row[i].tone, style);
      text += kGap;
      text += columns[i].fit == Column::right ? padding + painted : painted + padding;
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace gpucheck::render
