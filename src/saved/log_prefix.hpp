#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What launchers and log collectors put before each line: "3: ", "[pod/a/b] ", a time stamp.
// No launcher is known by name. A prefix is whatever stands before a document's opening bracket,
// and the document's other lines have one of the same shape, in which only numbers may differ.
namespace gpucheck::saved {

/// Where a JSON document starts in this line, if one does.
std::optional<std::size_t> document_start(std::string_view line);

/// Whether this could be a line of a JSON document, outside a string.
bool could_be_json(std::string_view line);

/// The prefix with each number as 0, and without padding.
std::string shape_of(std::string_view prefix);

/// The length of the line's prefix, if it has one of this shape.
std::optional<std::size_t> prefix_length(std::string_view line, std::string_view shape);

/// The prefix without its time stamps and padding, which leaves what tells writers apart.
std::string writer_of(std::string_view prefix);

/// A text with each name as a, each number as 0, and no blanks. All of one launcher's prefixes have
/// the same marks.
struct Outline {
  std::string marks;
  std::vector<std::size_t> ends;  ///< of each mark, in the text
};
Outline outline_of(std::string_view text);

}  // namespace gpucheck::saved
