#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Recognises the prefixes that launchers and log collectors add to each line: "3: ", "[pod/a/b] "
// or a timestamp. No launcher is special-cased. The prefix is the text before a document's opening
// bracket. The document's other lines have a prefix of the same shape, in which only the numbers
// may differ.
namespace gpucheck::saved {

/// Where a JSON document starts in this line, if one does.
std::optional<std::size_t> document_start(std::string_view line);

/// Whether this could be a line of a JSON document, outside a string.
bool could_be_json(std::string_view line);

/// The prefix with each number as 0, and without padding.
std::string shape_of(std::string_view prefix);

/// The length of the line's prefix, if it has one of this shape.
std::optional<std::size_t> prefix_length(std::string_view line, std::string_view shape);

/// The prefix without timestamps and padding. What remains identifies the writer.
std::string writer_of(std::string_view prefix);

/// Text reduced to a pattern: each name becomes a, each number becomes 0, and whitespace is
/// dropped. All prefixes from one launcher have the same pattern.
struct Outline {
  std::string marks;
  std::vector<std::size_t> ends;  ///< where each mark ends in the text
};
Outline outline_of(std::string_view text);

}  // namespace gpucheck::saved
