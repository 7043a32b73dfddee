#include "gpucheck/os/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <charconv>
#include <new>

#include <sys/resource.h>
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "gpucheck/os/system.hpp"

namespace gpucheck::os {
namespace {

std::optional<std::uint64_t> leading_count(const std::optional<std::string>& text) {
  std::uint64_t count = 0;
  if (!text || std::from_chars(text->data(), text->data() + text->size(), count).ec != std::errc())
    return std::nullopt;
  return count;
}

struct GroupFiles {
  const char *mount, *limit, *usage, *reclaimable;
};

constexpr GroupFiles kVersion2{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"};
constexpr GroupFiles kVersion1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                               "memory.usage_in_bytes", "total_inactive_file"};

std::optional<std::uint64_t> room_in(const std::filesystem::path& group, const GroupFiles& files) {
  const auto limit = leading_count(read_if_possible(group / files.limit));
  if (!limit) return std::nullopt;
  const std::string details = read_if_possible(group / "memory.stat").value_or("");
  std::uint64_t used = leading_count(read_if_possible(group / files.usage)).value_or(0);
  used -= std::min(used, leading_count(field_of(details, files.reclaimable, ' ')).value_or(0));
  return *limit - std::min(*limit, used);
}

}  // namespace

std::optional<std::uint64_t> available_memory_bytes(const std::filesystem::path& sysroot) {
  const std::string system = read_if_possible(sysroot / "proc/meminfo").value_or("");
  auto bytes = leading_count(field_of(system, "MemAvailable", ':'));
  if (bytes) *bytes *= 1024;
  const std::string groups = read_if_possible(sysroot / "proc/self/cgroup").value_or("");
  for (const std::string& line : split(groups, "\n")) {
    const bool is_version_2 = line.starts_with("0::");
    const std::size_t slash = line.find('/');
    if (slash == std::string::npos || (!is_version_2 && !contains(line, ":memory:"))) continue;
    const GroupFiles& files = is_version_2 ? kVersion2 : kVersion1;
    // The limits of all ancestor cgroups apply too.
    for (std::filesystem::path group = line.substr(slash);; group = group.parent_path()) {
      if (const auto room = room_in(sysroot / files.mount / group.relative_path(), files))
        bytes = std::min(bytes.value_or(*room), *room);
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

std::optional<std::uint64_t> address_space_limit_bytes() {
  rlim_t lowest = RLIM_INFINITY;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0)
      lowest = std::min(lowest, limit.rlim_cur);
  }
  return lowest != RLIM_INFINITY ? std::optional<std::uint64_t>(lowest) : std::nullopt;
}

HugePageBuffer::HugePageBuffer(std::size_t bytes)
    : address_(::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
      bytes_(bytes) {
  if (address_ == MAP_FAILED) throw std::bad_alloc();
  ::madvise(address_, bytes_, MADV_HUGEPAGE);
}

HugePageBuffer::~HugePageBuffer() { ::munmap(address_, bytes_); }

}  // namespace gpucheck::os
