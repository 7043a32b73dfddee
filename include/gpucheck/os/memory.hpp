#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

namespace gpucheck::os {

/// The memory that this process could still allocate without swapping or exceeding a cgroup limit.
std::optional<std::uint64_t> available_memory_bytes(const std::filesystem::path& sysroot);

/// The limit that `ulimit -v` or `ulimit -d` puts on what this process may map, if there is one.
std::optional<std::uint64_t> address_space_limit_bytes();

/// Zeroed memory in huge pages where the system has them. Throws std::bad_alloc.
class HugePageBuffer {
 public:
  explicit HugePageBuffer(std::size_t bytes);
  HugePageBuffer(const HugePageBuffer&) = delete;
  HugePageBuffer& operator=(const HugePageBuffer&) = delete;
  ~HugePageBuffer();

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(address_), bytes_ / sizeof(T)};
  }

 private:
  void* address_;
  std::size_t bytes_;
};

}  // namespace gpucheck::os
