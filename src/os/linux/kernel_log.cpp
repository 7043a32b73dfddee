#include "gpucheck/os/kernel_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/posix/descriptor.hpp"

namespace gpucheck::os {

std::vector<LogRecord> kernel_log(const std::filesystem::path& sysroot) {
  constexpr std::size_t kMaxBytes = 64 << 20;  // a flood could outrun the reader
  const Descriptor log(::open((sysroot / "dev/kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!log.is_open()) throw_last_error("/dev/kmsg");
  std::string text;
  std::array<char, 8192> record{};  // each read returns one record, and fails if it does not fit
  while (text.size() < kMaxBytes) {
    const auto count = ::read(log.number(), record.data(), record.size());
    if (count > 0) {
      text.append(record.data(), count);
    } else if (count == 0 || errno == EAGAIN) {
      break;
    } else if (errno != EPIPE && errno != EINTR) {  // EPIPE means that records were overwritten
      throw_last_error("/dev/kmsg");
    }
  }

  // Lines read "PRIORITY,SEQUENCE,TIME,FLAGS;TEXT". Those that start with a space add details.
  std::vector<LogRecord> records;
  for (const std::string& line : split(text, "\n")) {
    const std::size_t comma = line.find(',');
    const std::size_t end = line.find(';');
    if (line[0] == ' ' || end == std::string::npos || comma > end) continue;
    LogRecord& one = records.emplace_back(LogRecord{0, line.substr(end + 1)});
    std::from_chars(&line[comma + 1], &line[end], one.sequence);
  }
  return records;
}

unsigned display_resets_within(std::chrono::milliseconds /*span*/) { return 0; }

}  // namespace gpucheck::os
