#pragma once

// Names come from drivers and from other people's files, and must stay text in every format.

#include <string>
#include <string_view>

namespace gpucheck::render {

/// For the content or a quoted attribute of XML and HTML.
std::string markup_text(std::string_view text);

/// For one line of Markdown, in a paragraph, a heading, a list or a table.
std::string markdown_text(std::string_view text);

std::string csv_text(std::string_view text);

/// For between the quotes of a Prometheus label.
std::string label_text(std::string_view text);

}  // namespace gpucheck::render
