#include "gpucheck/os/access.hpp"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/descriptor.hpp"
#include "gpucheck/os/process.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): only one thread reads the user and group databases
namespace gpucheck::os {
namespace {

bool is_on_record(gid_t group) {
  const passwd* user = ::getpwuid(::geteuid());
  if (user == nullptr) return false;
  int count = 0;
  ::getgrouplist(user->pw_name, user->pw_gid, nullptr, &count);
  std::vector<gid_t> groups(count);
  if (::getgrouplist(user->pw_name, user->pw_gid, groups.data(), &count) < 0) return false;
  return std::find(groups.begin(), groups.end(), group) != groups.end();
}

}  // namespace

bool is_root() { return ::geteuid() == 0; }

std::optional<std::string> user_name() {
  const passwd* user = ::getpwuid(::geteuid());
  return user != nullptr ? std::optional(printable(user->pw_name)) : std::nullopt;
}

NodeAccess try_node(const std::filesystem::path& sysroot, const std::string& path) {
  const auto real_path = sysroot / std::filesystem::path(path).relative_path();
  const Descriptor node(::open(real_path.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  NodeAccess access{path, node.is_open() ? 0 : errno};
  struct stat status {};
  if (::stat(real_path.c_str(), &status) != 0) return access;
  access.mode = status.st_mode & 0777;
  access.group_id = status.st_gid;
  if (const group* entry = ::getgrgid(status.st_gid)) access.group = printable(entry->gr_name);
  access.is_member_now = status.st_gid == ::getegid() || ::group_member(status.st_gid) != 0;
  access.is_member_on_record = is_on_record(status.st_gid);
  return access;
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
    // Anyone could have put something under this name first.
    struct stat status {};
    if (::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
        status.st_uid == ::geteuid() && (status.st_mode & 0777) == 0700) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace gpucheck::os
// NOLINTEND(concurrency-mt-unsafe)
