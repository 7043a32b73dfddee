#include "gpucheck/os/system.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::os {

bool is_root() { return ::geteuid() == 0; }

std::optional<std::string> user_name() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only one thread reads the user database
  const passwd* user = ::getpwuid(::geteuid());
  return user != nullptr ? std::optional(printable(user->pw_name)) : std::nullopt;
}

bool may_read_and_write(const std::filesystem::path& file) {
  return ::access(file.c_str(), R_OK | W_OK) == 0;
}

bool could_write_in(std::filesystem::path directory) {
  struct stat status {};
  while (::stat(directory.c_str(), &status) != 0) {
    if (errno != ENOENT || directory == ".") return false;
    directory = directory.has_parent_path() ? directory.parent_path() : ".";
  }
  // Root passes the access test on /proc and /sys, whose empty directories hold no files.
  const bool is_synthetic = contains(directory.string() + '/', "/proc/") || directory == "/sys";
  return S_ISDIR(status.st_mode) && !is_synthetic && ::access(directory.c_str(), W_OK | X_OK) == 0;
}

std::optional<std::filesystem::path> private_directory(const std::string& name) {
  for (const std::string& base : {environment_variable("TMPDIR").value_or(""), std::string("/tmp"),
                                  std::string("/dev/shm")}) {
    if (base.empty()) continue;
    const std::string path = base + '/' + name + '-' + std::to_string(::geteuid());
    ::mkdir(path.c_str(), 0700);
    // Another user could have created this path first.
    struct stat status {};
    if (::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
        status.st_uid == ::geteuid() && (status.st_mode & 0777) == 0700) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace gpucheck::os
