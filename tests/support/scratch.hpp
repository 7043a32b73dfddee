#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gpucheck::test {

/// A file that the build put beside the test executable.
std::filesystem::path built_file(std::string_view name);

std::string contents_of(const std::filesystem::path& path);

/// A temporary directory, removed with all that is in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(std::string_view name = {}) const;

  /// Makes the file and any folders above it, and gives its path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path root_;
};

}  // namespace gpucheck::test
