#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpucheck/os/files.hpp"

namespace gpucheck::cli {

inline bool means_stdout(std::string_view path) { return path == "-" || path == "/dev/stdout"; }

/// A file that a flag names for output. Making one checks that it can be written, so that no
/// measurement is wasted. Both steps throw UsageError.
class Destination {
 public:
  Destination(std::string flag, std::string path);

  void write(std::string_view content) const;
  void append(std::string_view content) const;

 private:
  void put(void (os::OutputFile::*how)(std::string_view) const, std::string_view content) const;

  std::string flag_;
  std::string path_;
  std::optional<os::OutputFile> file_;
};

}  // namespace gpucheck::cli
