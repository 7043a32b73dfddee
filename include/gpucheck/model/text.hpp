#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucheck {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The error message for bytes that are not valid text.
inline constexpr const char* kNotText =
    "it is not UTF-8 text; save it as UTF-8, or as UTF-16 with a byte order mark";

/// Whether `bytes` start with a UTF-16 byte order mark. Nothing else marks text as UTF-16.
bool is_utf16(std::string_view bytes);

/// Converts bytes for which is_utf16() holds to UTF-8, and drops the mark. Returns nothing if they
/// are not valid UTF-16.
std::optional<std::string> from_utf16(std::string_view bytes);

/// The text of a file in UTF-8 or marked UTF-16, as UTF-8 without a byte order mark. Throws
/// UsageError, which gives only the cause.
std::string decoded_text(std::string_view bytes);

/// Makes untrusted bytes safe for a terminal and for JSON: valid UTF-8 on one line, with control
/// characters and invalid sequences escaped, as in \x1b.
std::string printable(std::string_view bytes);

/// The columns that a terminal uses for valid UTF-8. A CJK character or an emoji takes two.
std::size_t display_width(std::string_view text);

/// Cuts valid UTF-8 to at most `columns` of display width, marking the cut with "...".
std::string shortened(std::string_view text, std::size_t columns);

/// One word for a POSIX shell, quoted only if it has to be.
std::string shell_word(std::string_view bytes);

/// The same for PowerShell.
std::string powershell_word(std::string_view bytes);

/// The last component of a POSIX or Windows path.
std::string file_name_of(std::string_view path);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
bool contains(std::string_view text, std::string_view part);

/// The non-empty pieces between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);

template <class Range>
std::string joined(const Range& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

/// "1 path", "2 paths"; `plural` is for nouns that do more than add an s.
std::string counted(std::size_t count, std::string_view singular, std::string_view plural = {});

}  // namespace gpucheck
