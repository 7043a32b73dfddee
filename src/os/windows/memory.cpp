#include "gpucheck/os/memory.hpp"

#include <algorithm>
#include <new>

#include "win32.hpp"

namespace gpucheck::os {

std::optional<std::uint64_t> available_memory_bytes(const std::filesystem::path& /*sysroot*/) {
  MEMORYSTATUSEX memory{sizeof memory};
  if (::GlobalMemoryStatusEx(&memory) == 0) return std::nullopt;
  // ullAvailPageFile is the remaining commit limit. Windows does not overcommit.
  return std::min(memory.ullAvailPhys, memory.ullAvailPageFile);
}

std::optional<std::uint64_t> address_space_limit_bytes() { return std::nullopt; }

// Large pages need a privilege that users do not have.
HugePageBuffer::HugePageBuffer(std::size_t bytes)
    : address_(::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)),
      bytes_(bytes) {
  if (address_ == nullptr) throw std::bad_alloc();
}

HugePageBuffer::~HugePageBuffer() { ::VirtualFree(address_, 0, MEM_RELEASE); }

}  // namespace gpucheck::os
