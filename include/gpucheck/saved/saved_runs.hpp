#pragma once

// Finding JSON documents in bytes that have been through editors, shells and schedulers.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <memory>
#include "gpucheck/model/report.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::saved {

inline constexpr std::size_t kMaxDocumentBytes = 64 << 20;

/// Ends each line of `json` with blanks that spell `task`. It stays the same JSON, and a
/// DocumentSplitter can sort its lines from those of other tasks that share the pipe.
std::string tagged_lines(std::string_view json, unsigned task);

inline constexpr const char* kNotASavedRun = "it is JSON, but no run of gpucheck";

/// The lines of a log that belong to no run.
struct SkippedLines {
  std::size_t count = 0;
  std::vector<std::string> first;  ///< a few, printable
  std::vector<std::string>
      missing_nodes;  ///< a line of each writer that gave no run, though its like did
};

/// Reads UTF-8, or UTF-16 with a byte order mark, with any line ends. UTF-8 is read in memory that
/// does not grow with the number of documents, also where they stand in an array. Lines may be
/// tagged, or have any launcher's prefix, and then also be interleaved. Every refusal is a
/// UsageError that gives only the cause.
class DocumentSplitter {
 public:
  explicit DocumentSplitter(std::function<void(std::string_view)> take);
  DocumentSplitter(const DocumentSplitter&) = delete;
  DocumentSplitter& operator=(const DocumentSplitter&) = delete;
  ~DocumentSplitter();

  void feed(std::string_view bytes);

  /// Refuses text that holds no document at all.
  SkippedLines finish();

  /// Whether the text so far holds the start of a run, even a damaged one, or is UTF-16 that
  /// could not be decoded and so may hold one.
  [[nodiscard]] bool has_begun_run() const;

 private:
  class Writers;

  void feed_text(std::string_view text);

  std::unique_ptr<Writers> writers_;
  bool is_utf8_ = false;
  std::string undecoded_;  ///< UTF-16, or a first byte that may start its mark
  std::string line_;
};

/// The run in a JSON document of any release, with all its text made printable. Throws UsageError,
/// giving only the cause.
Report parse_run(std::string_view document);

/// Takes out the host's and the user's names, home folders and UUIDs. `names` adds to those that
/// the report itself reveals.
void anonymise(Report& report, std::vector<std::string> names);

}  // namespace gpucheck::saved
