#include "gpucheck/saved/saved_runs.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "document_scanner.hpp"
#include "gpucheck/model/errors.hpp"
#include "log_prefix.hpp"
#include "missing_nodes.hpp"

namespace gpucheck::saved {
namespace {

constexpr std::string_view kTagStart = "\t\t \t";

// A longer line is passed on in pieces.
constexpr std::size_t kMaxBufferedLine = 64 << 10;

// UTF-16 is decoded in one piece, so all of it is held.
constexpr std::size_t kMaxUtf16Bytes = 2 * kMaxDocumentBytes;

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

// Groups lines by the process that wrote them. A writer is tracked only while it has an unfinished
// document.
class DocumentSplitter::Writers {
 public:
  explicit Writers(std::function<void(std::string_view)> take)
      : take_([this, take = std::move(take)](std::string_view document) {
          // A log may hold other programs' JSON too.
          if (!contains(document, R"("gpucheck")")) {
            if (foreign_.empty()) foreign_ = document;
            skip(document.substr(0, 400));
            return;
          }
          has_document_ = true;
          if (!prefix_.empty()) missing_nodes_.note_document(prefix_);
          take(document);
        }) {}

  // Line endings are dropped: JSON does not need them, and srun inserts them into long lines, even
  // inside a string.
  void take_line(std::string_view line, bool is_whole) {
    while (is_whole && line.ends_with('\r')) line.remove_suffix(1);
    has_begun_run_ = has_begun_run_ || contains(line, R"("name":"gpucheck")") ||
                     contains(line, R"("name": "gpucheck")");
    if (line.find('\0') != std::string_view::npos) throw UsageError(kNotText);
    if (!is_within_line_) {
      if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
      const std::string_view whole = line;
      current_ = writer_for(line);
      prefix_ = whole.substr(0, whole.size() - line.size());
    }
    is_within_line_ = !is_whole;
    if (!current_) return;

    auto& writers = open_[current_->shape];
    DocumentScanner& scanner = writers[current_->name];
    held_bytes_ -= scanner.held_bytes();
    scanner.scan(line, take_);
    held_bytes_ += scanner.held_bytes();
    if (held_bytes_ > kMaxHeldBytes || open_.size() > kMaxWriters || writers.size() > kMaxWriters)
      throw UsageError("it contains too many unfinished JSON documents");
    if (!scanner.is_open()) writers.erase(current_->name);
    if (writers.empty()) open_.erase(current_->shape);
  }

  [[nodiscard]] bool has_begun_run() const { return has_begun_run_; }

  SkippedLines finish() {
    for (const auto& [shape, writers] : open_) {
      for (const auto& [writer, scanner] : writers) {
        const std::string name = printable(trimmed(writer));
        if (name.empty() || scanner.held_bytes() != 1)
          throw UsageError("it is truncated: it ends inside a JSON document" +
                           (name.empty() ? "" : " of '" + shortened(name, 60) + "'"));
        skip(name + '{');  // a lone brace, as in a shell trace, is not a document
      }
    }
    if (!has_document_ && !foreign_.empty()) parse_run(foreign_);  // throws the specific error
    if (!has_document_ && skipped_.count > 0) throw UsageError(not_json_message(skipped_.first[0]));
    skipped_.missing_nodes = missing_nodes_.missing_nodes();
    return skipped_;
  }

 private:
  static constexpr std::size_t kMaxHeldBytes = 4 * kMaxDocumentBytes;
  static constexpr std::size_t kMaxWriters = 50'000;

  struct Writer {
    std::string shape, name;
  };

  // Removes the prefix from the line. Returns nothing if the line is not part of a document.
  std::optional<Writer> writer_for(std::string_view& line) {
    const std::string tag(line.size() < kMaxBufferedLine - 1 ? tag_of(line) : "");
    const std::string_view head = line.substr(0, kMaxBufferedLine / 2);
    std::optional<std::pair<Writer, std::size_t>> by_shape_alone;
    // Reverse order tries the longer of two similar shapes first, and the empty prefix last.
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile libstdc++'s views
    for (auto entry = open_.rbegin(); entry != open_.rend(); ++entry) {
      const auto& [shape, writers] = *entry;
      const auto length = shape.empty() ? 0 : prefix_length(head, shape);
      if (!length) continue;
      const std::string_view rest = head.substr(*length);
      const auto writer = writers.find(writer_of(head.substr(0, *length)) + tag);
      if (writer != writers.end() && (writer->second.is_in_string() || could_be_json(rest))) {
        line.remove_prefix(*length);
        return Writer{shape, writer->first};
      }
      // The prefix may hold a changing number that is not a timestamp, such as a line number. With
      // a single writer, matching the shape is enough.
      if (!shape.empty() && tag.empty() && writers.size() == 1 && could_be_json(rest) &&
          document_start(rest) != 0U)
        by_shape_alone = {{shape, writers.begin()->first}, *length};
    }
    if (by_shape_alone) {
      missing_nodes_.disable();
      line.remove_prefix(by_shape_alone->second);
      return by_shape_alone->first;
    }
    if (const auto start = document_start(head)) {
      const std::string_view prefix = line.substr(0, *start);
      line.remove_prefix(*start);
      return Writer{shape_of(prefix), writer_of(prefix) + tag};
    }
    missing_nodes_.note_other_line(head);
    skip(head);
    return std::nullopt;
  }

  void skip(std::string_view line) {
    constexpr std::size_t kMaxShown = 5;
    if (trimmed(line).empty() || skipped_.count++ >= kMaxShown) return;
    skipped_.first.push_back(shortened(printable(trimmed(line).substr(0, 400)), 120));
  }

  std::function<void(std::string_view)> take_;
  std::map<std::string, std::map<std::string, DocumentScanner>> open_;  // by shape, then by name
  std::optional<Writer> current_;
  bool is_within_line_ = false;
  bool has_document_ = false;
  std::size_t held_bytes_ = 0;
  bool has_begun_run_ = false;
  std::string prefix_;   // of the current line
  std::string foreign_;  // the first document that is not a saved run
  MissingNodes missing_nodes_;
  SkippedLines skipped_;
};

DocumentSplitter::DocumentSplitter(std::function<void(std::string_view)> take)
    : writers_(std::make_unique<Writers>(std::move(take))) {}

DocumentSplitter::~DocumentSplitter() = default;

bool DocumentSplitter::has_begun_run() const {
  return writers_->has_begun_run() || is_utf16(undecoded_);
}

void DocumentSplitter::feed(std::string_view bytes) {
  undecoded_ += bytes;
  is_utf8_ = is_utf8_ || (undecoded_.size() >= 2 && !is_utf16(undecoded_));
  if (is_utf8_) feed_text(std::exchange(undecoded_, {}));
  if (undecoded_.size() > kMaxUtf16Bytes)
    throw UsageError(
        fmt::format("it is UTF-16 and larger than {} MiB; save it as UTF-8", kMaxUtf16Bytes >> 20));
}

SkippedLines DocumentSplitter::finish() {
  const std::string rest = decoded_text(undecoded_);
  undecoded_.clear();
  feed_text(rest);
  writers_->take_line(line_, true);
  return writers_->finish();
}

void DocumentSplitter::feed_text(std::string_view text) {
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    writers_->take_line(
        line_.empty() ? text.substr(0, end) : std::string_view(line_.append(text.substr(0, end))),
        true);
    line_.clear();
  }
  line_ += text;
  if (line_.size() < kMaxBufferedLine) return;
  writers_->take_line(line_, false);
  line_.clear();
}

}  // namespace gpucheck::saved
