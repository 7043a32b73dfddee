#include "scratch.hpp"

#include <cstdlib>
#include <fstream>

#include "gpucheck/os/files.hpp"

namespace gpucheck::test {

std::filesystem::path built_file(std::string_view name) {
  return (std::filesystem::canonical("/proc/self/exe").parent_path() / name).lexically_normal();
}

std::string contents_of(const std::filesystem::path& path) { return os::read_file(path, 64 << 20); }

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "gpucheck-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  root_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  remove_all(root_, ignored);
}

std::string Scratch::path(std::string_view name) const {
  return name.empty() ? root_ : root_ / name;
}

std::string Scratch::write(std::string_view name, std::string_view content) const {
  create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << content;
  return path(name);
}

}  // namespace gpucheck::test
