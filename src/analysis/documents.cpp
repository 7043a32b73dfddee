#include "gpucheck/analysis/documents.hpp"

#include <fmt/format.h>

#include <locale>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::analysis {
namespace {

constexpr std::string_view kTagStart = "\t\t \t";

// Takes the whole characters from the front of `bytes`.
std::string from_utf16(std::string& bytes, bool is_big_endian) {
  std::u16string units(bytes.size() / 2, 0);
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto byte = [&](bool second) {
      return static_cast<unsigned char>(bytes[2 * i + (second ? 1 : 0)]);
    };
    units[i] = static_cast<char16_t>(byte(!is_big_endian) << 8 | byte(is_big_endian));
  }
  using Converter = std::codecvt<char16_t, char8_t, std::mbstate_t>;
  std::u8string text(3 * units.size(), 0);
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  if (std::use_facet<Converter>(std::locale::classic())
          .out(state, units.data(), units.data() + units.size(), read, text.data(),
               text.data() + text.size(), written) == Converter::error) {
    throw UsageError("it starts as UTF-16, but is not");
  }
  bytes.erase(0, 2 * (read - units.data()));
  return {text.data(), written};
}

// Takes "12: " from the front of the line, and gives "12".
std::string_view cut_label(std::string_view& line) {
  const std::size_t start = line.find_first_not_of(' ');
  const std::size_t end = line.find_first_not_of("0123456789", start);
  if (end == start || end == std::string_view::npos || line[end] != ':') return {};
  const std::string_view label = line.substr(start, end - start);
  line.remove_prefix(end + (line.substr(end).starts_with(": ") ? 2 : 1));
  return label;
}

std::string_view tag_of(std::string_view line) {
  const std::string_view blanks = line.substr(line.find_last_not_of(" \t") + 1);
  return blanks.starts_with(kTagStart) ? blanks : std::string_view();
}

}  // namespace

std::string tagged_lines(std::string_view json, unsigned task) {
  std::string tag(kTagStart);
  for (; task > 0; task /= 2) tag += task % 2 == 0 ? ' ' : '\t';
  std::string tagged;
  for (const char byte : json) tagged += byte == '\n' ? tag + byte : std::string(1, byte);
  return tagged;
}

void DocumentSplitter::feed(std::string_view bytes) {
  if (encoding_ == Encoding::utf8) return feed_text(bytes);
  undecoded_ += bytes;
  if (encoding_ == Encoding::unknown) {
    if (undecoded_.size() < 2) return;
    // JSON starts with an ASCII character, whose other half in UTF-16 is zero.
    encoding_ = undecoded_.starts_with("\xFF\xFE") || undecoded_[1] == 0   ? Encoding::utf16_little
                : undecoded_.starts_with("\xFE\xFF") || undecoded_[0] == 0 ? Encoding::utf16_big
                                                                           : Encoding::utf8;
  }
  feed_text(encoding_ == Encoding::utf8 ? std::exchange(undecoded_, {})
                                        : from_utf16(undecoded_, encoding_ == Encoding::utf16_big));
}

void DocumentSplitter::finish() {
  if (encoding_ == Encoding::unknown) line_ = undecoded_;
  take_line(line_, true);
  for (const auto& [name, lane] : lanes_) {
    if (lane.depth == 0) continue;
    const bool is_labelled = !trimmed(name).empty();
    throw UsageError("it is cut short: it ends inside a document" +
                     (is_labelled ? " of task " + name : ""));
  }
}

void DocumentSplitter::feed_text(std::string_view text) {
  constexpr std::size_t kLongestHeldLine = 64 << 10;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    take_line(
        line_.empty() ? text.substr(0, end) : std::string_view(line_.append(text.substr(0, end))),
        true);
    line_.clear();
  }
  line_ += text;
  if (line_.size() < kLongestHeldLine) return;
  take_line(line_, false);
  line_.clear();
}

// Line ends are dropped: JSON needs none, and srun adds them to long lines, even within a string.
void DocumentSplitter::take_line(std::string_view line, bool is_whole) {
  while (line.ends_with('\r')) line.remove_suffix(1);
  Lane* lane = unfinished_line_;
  if (lane == nullptr) {
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    const std::string_view label = cut_label(line);
    // What Slurm and gpucheck say on stderr, should that be mixed in.
    if (is_whole && (line.starts_with("srun: ") || line.starts_with("slurmstepd") ||
                     line.starts_with("gpucheck: ")))
      return;
    lane = &lanes_[std::string(label.empty() ? tag_of(line) : label)];
  }
  scan(*lane, line);
  unfinished_line_ = is_whole ? nullptr : lane;
}

void DocumentSplitter::scan(Lane& lane, std::string_view text) {
  constexpr unsigned kMostDepth = 32;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (lane.is_in_string) {
      lane.is_in_string = lane.is_escaped || byte != '"';
      lane.is_escaped = !lane.is_escaped && byte == '\\';
    } else if (byte == '{' || byte == '[') {
      if (lane.depth++ == 0) start = i;
      if (lane.depth > kMostDepth)
        throw UsageError(fmt::format("it is nested more than {} deep", kMostDepth));
    } else if (lane.depth == 0) {
      if (byte != ' ' && byte != '\t' && byte != '\r' && !contains(kByteOrderMark, {&byte, 1})) {
        throw UsageError(
            fmt::format("it has '{}' where a JSON document should start; save runs with --json",
                        shortened(printable(text.substr(i, 60)), 30)));
      }
    } else if (byte == '"') {
      lane.is_in_string = true;
    } else if ((byte == '}' || byte == ']') && --lane.depth == 0) {
      lane.text += text.substr(start, i + 1 - start);
      if (lane.text.size() <= kMostDocumentBytes) take_(std::exchange(lane.text, {}));
    }
  }
  if (lane.depth > 0) lane.text += text.substr(start);
  if (lane.text.size() > kMostDocumentBytes)
    throw UsageError(
        fmt::format("it holds a document of more than {} MiB", kMostDocumentBytes >> 20));
}

}  // namespace gpucheck::analysis
