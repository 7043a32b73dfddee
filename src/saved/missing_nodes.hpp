#pragma once

#include <set>

#include "gpucheck/model/text.hpp"
#include "log_prefix.hpp"

namespace gpucheck::saved {

/// Finds the nodes that wrote to a log but produced no run, because gpucheck died on them.
class MissingNodes {
 public:
  void note_document(std::string_view prefix) {
    if (writer_of(prefix).empty()) return;
    outlines_.insert(outline_of(prefix).marks);
    present_.insert(writer_of(prefix));
  }

  /// For a log whose prefixes do not identify nodes, such as line numbers.
  void disable() { is_disabled_ = true; }

  void note_other_line(std::string_view line) {
    constexpr std::size_t kMaxLines = 50'000;
    if (lines_.size() < kMaxLines) lines_.emplace(line.substr(0, 200));
  }

  /// One log line from each missing node.
  [[nodiscard]] std::vector<std::string> missing_nodes() const {
    std::vector<std::string> found;
    std::set<std::string> known = present_;
    for (const std::string& line : lines_) {
      const Outline outline = outline_of(line);
      for (const std::string& marks : outlines_) {
        if (!is_disabled_ && outline.marks.starts_with(marks) &&
            known.insert(writer_of(line.substr(0, outline.ends[marks.size() - 1]))).second &&
            !is_from_slurm(line))
          found.push_back(printable(trimmed(line)));
      }
    }
    return found;
  }

 private:
  // Slurm's own messages look like output from a node named "srun".
  static bool is_from_slurm(std::string_view line) {
    return line.starts_with("srun:") || line.starts_with("slurmstepd");
  }

  std::set<std::string> outlines_, present_, lines_;
  bool is_disabled_ = false;
};

}  // namespace gpucheck::saved
