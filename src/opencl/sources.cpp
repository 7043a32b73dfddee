#include "gpucheck/opencl/sources.hpp"

#include <map>
#include <set>
#include <sstream>

namespace gpucheck::opencl {
namespace {

std::string_view embedded_file(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files = {
#include "embedded_kernels.inc"
  };
  return files.at(name);
}

// NOLINTNEXTLINE(misc-no-recursion): each file is entered once
void append_expanded(std::string& output, std::string_view source, std::set<std::string>& seen) {
  constexpr std::string_view kDirective = "#include \"";
  std::istringstream lines{std::string(source)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(kDirective)) {
      output += line + '\n';
      continue;
    }
    const std::string name = line.substr(kDirective.size(), line.rfind('"') - kDirective.size());
    if (seen.insert(name).second) append_expanded(output, embedded_file(name), seen);
  }
}

}  // namespace

std::string with_includes(std::string_view source) {
  std::string output;
  std::set<std::string> seen;
  append_expanded(output, source, seen);
  return output;
}

std::string kernel_source(std::string_view name) { return with_includes(embedded_file(name)); }

}  // namespace gpucheck::opencl
