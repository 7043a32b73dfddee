#include "gpucheck/os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <glob.h>

#include <algorithm>
#include <array>

#include "gpucheck/os/posix/descriptor.hpp"

namespace gpucheck::os {
namespace {

// A temporary file next to `target`. It is deleted unless it is renamed to the target.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::filesystem::path& target)
      : target_(target),
        path_(target.parent_path() /
              (".gpucheck-" + std::to_string(::getpid()) + '-' +
               std::to_string(std::chrono::system_clock::now().time_since_epoch().count()))),
        file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (!file_.is_open()) throw_last_error("open");
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { ::unlink(path_.c_str()); }

  void publish(std::string_view content) const {
    if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) {
      ::fchmod(file_.number(), old.st_mode & 0777);
    }
    write_all(file_.number(), content);
    if (::fsync(file_.number()) != 0 && errno != EINVAL) throw_last_error("fsync");
    if (::rename(path_.c_str(), target_.c_str()) != 0) throw_last_error("rename");
  }

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  Descriptor file_;
};

// Names such as /dev/stdout stand for a file that someone has open, which must not be replaced.
bool names_an_open_file(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

}  // namespace

void read_stream(const std::filesystem::path& path,
                 const std::function<void(std::string_view)>& take) {
  const bool is_stdin = path == "-";
  const Descriptor file(is_stdin
                            ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!file.is_open()) throw_last_error("open");
  std::array<char, 16384> buffer{};
  // Stdin is shared with others, and so cannot be made non-blocking.
  for (bool must_wait = is_stdin;;) {
    const bool is_ready =
        !must_wait || wait_for_input(std::array{file.number()}, std::chrono::milliseconds(100));
    const auto count = is_ready ? read_some(file.number(), buffer) : std::nullopt;
    if (count == 0U) return;
    take({buffer.data(), count.value_or(0)});
    must_wait = is_stdin || !count;
  }
}

bool is_unexpanded_pattern(std::string_view /*argument*/) { return false; }

std::vector<std::string> paths_matching(const std::string& pattern) {
  glob_t matches{};
  ::glob(pattern.c_str(), 0, nullptr, &matches);  // NOLINT(concurrency-mt-unsafe): only with ~
  std::vector<std::string> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  ::globfree(&matches);
  return paths;
}

struct OutputFile::OpenFile : Descriptor {
  using Descriptor::Descriptor;
};

OutputFile::OutputFile(const std::filesystem::path& path) {
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (!exists && (errno != ENOENT || !path.has_filename())) throw_last_error("stat");
  if (exists && (!S_ISREG(status.st_mode) || names_an_open_file(path))) {
    in_place_ = std::make_shared<OpenFile>(
        ::open(path.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC));
    if (!in_place_->is_open()) throw_last_error("open");
    return;
  }
  if (exists && ::access(path.c_str(), W_OK) != 0) throw_last_error("access");
  path_ = exists ? std::filesystem::canonical(path) : path;  // a link stays a link
  const TemporaryFile probe(path_);
}

void OutputFile::append(std::string_view content) const {
  if (in_place_) return write(content);
  const Descriptor file(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file.is_open()) throw_last_error("open");
  write_all(file.number(), content);
}

void OutputFile::write(std::string_view content) const {
  if (in_place_) {
    write_all(in_place_->number(), content);
  } else {
    TemporaryFile(path_).publish(content);
  }
}

}  // namespace gpucheck::os
