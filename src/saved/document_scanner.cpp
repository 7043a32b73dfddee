#include "document_scanner.hpp"

#include <fmt/format.h>

#include <utility>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/saved/saved_runs.hpp"

namespace gpucheck::saved {

std::string not_json_message(std::string_view text) {
  return fmt::format("expected a JSON document, but found '{}'; save runs with --json",
                     shortened(printable(text.substr(0, 60)), 30));
}

void DocumentScanner::scan(std::string_view text,
                           const std::function<void(std::string_view)>& take) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (is_in_string_) {
      is_in_string_ = is_escaped_ || byte != '"';
      is_escaped_ = !is_escaped_ && byte == '\\';
      continue;
    }
    if (depth_ == 0) {
      if (!starts_document(text.substr(i))) continue;
      start = i;
      parsed_bytes_ = 0;
    }
    count(byte);
    if (depth_ > 0) continue;
    document_ += text.substr(start, i + 1 - start);
    if (document_.size() > kMaxDocumentBytes) break;
    take(std::exchange(document_, {}));
  }
  if (depth_ > 0) document_ += text.substr(start);
  if (document_.size() > kMaxDocumentBytes)
    throw UsageError(
        fmt::format("it contains a JSON document larger than {} MiB", kMaxDocumentBytes >> 20));
}

bool DocumentScanner::starts_document(std::string_view text) {
  const char byte = text[0];
  if (byte == ' ' || byte == '\t' || byte == '\r' || contains(kByteOrderMark, {&byte, 1}))
    return false;
  if (byte == '{' || (byte == '[' && is_in_array_)) return has_element_ = true;
  if (!is_in_array_) {
    if (byte != '[') throw UsageError(not_json_message(text));
    is_in_array_ = true;
    has_element_ = false;
  } else if (!has_element_ || (byte != ',' && byte != ']')) {
    throw UsageError(kNotASavedRun);
  } else {
    is_in_array_ = byte == ',';
  }
  return false;
}

void DocumentScanner::count(char byte) {
  constexpr unsigned kMaxDepth = 32;
  // Twice what the largest run needs: 100,000 samples on each of 16 GPUs and the host.
  constexpr std::size_t kMaxParsedBytes = 128 << 20;
  const bool opens = byte == '{' || byte == '[';
  is_in_string_ = byte == '"';
  if (byte == '}' || byte == ']') --depth_;
  if (opens && ++depth_ > kMaxDepth)
    throw UsageError(fmt::format("its JSON is nested more than {} levels deep", kMaxDepth));
  parsed_bytes_ += opens || is_in_string_ ? 64 : byte == ',' ? 32 : 0;
  if (parsed_bytes_ > kMaxParsedBytes)
    throw UsageError("it contains a JSON document with too many values to be a saved run");
}

}  // namespace gpucheck::saved
