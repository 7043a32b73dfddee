#include "kernel_files.hpp"

#include <fmt/format.h>

#include <system_error>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"

namespace gpucheck::cli {
namespace {

std::string read_argument_file(Argument file, std::size_t limit,
                               const worker::Supervisor& supervisor) {
  try {
    return os::read_file(file.value, limit, [&] { supervisor.checkpoint(); });
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::file_too_large) {
      refuse(file, fmt::format("it is larger than the {} KiB allowed", limit >> 10));
    }
    refuse(file, "cannot read it: " + error.code().message());
  }
}

}  // namespace

std::string read_text(Argument file, std::size_t limit, const worker::Supervisor& supervisor) {
  std::string text = read_argument_file(file, limit, supervisor);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (text.find('\0') != std::string::npos) refuse(file, "it is not plain text; save it as UTF-8");
  return text;
}

std::string read_compiler_options(Argument file, const worker::Supervisor& supervisor) {
  std::vector<std::string> lines;
  for (const std::string& entry : split(read_text(file, 64 << 10, supervisor), "\r\n")) {
    const std::string_view line = trimmed(entry);
    if (line.empty() || line.starts_with('#')) continue;
    lines.push_back(printable(line));
    if (lines.back().size() != line.size()) {
      refuse(file, "it is not plain text; save the compiler options as UTF-8");
    }
  }
  return fmt::to_string(fmt::join(lines, " "));
}

workloads::SavedKernels read_saved_kernels(Argument file, const worker::Supervisor& supervisor) {
  const std::string bytes = read_argument_file(file, 16 << 20, supervisor);
  try {
    return workloads::unpack(bytes);
  } catch (const UsageError& error) {
    refuse(file, error.what());
  }
}

}  // namespace gpucheck::cli
