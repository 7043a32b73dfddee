#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace gpucheck::saved {

/// Splits one writer's JSON into documents without parsing it. Each element of a top-level array
/// counts as a document, so a long array is never held in memory at once. Throws UsageError.
class DocumentScanner {
 public:
  void scan(std::string_view text, const std::function<void(std::string_view)>& take);

  [[nodiscard]] bool is_open() const { return depth_ > 0 || is_in_array_; }
  [[nodiscard]] bool is_in_string() const { return is_in_string_; }
  [[nodiscard]] std::size_t held_bytes() const { return document_.size(); }

 private:
  /// True if the first byte of `text` starts a document.
  bool starts_document(std::string_view text);
  void count(char byte);

  std::string document_;
  unsigned depth_ = 0;
  std::size_t parsed_bytes_ = 0;  // roughly what the document would take once parsed
  bool is_in_array_ = false;
  bool has_element_ = false;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

/// The error message for text that is not JSON.
std::string not_json_message(std::string_view text);

}  // namespace gpucheck::saved
