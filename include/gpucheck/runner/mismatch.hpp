#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpucheck::runner {

struct Mismatch {
  std::uint64_t place = 0;  ///< a work-item's number, or an address
  std::uint64_t expected = 0;
  std::uint64_t found = 0;
  std::optional<std::uint32_t> multiprocessor;  ///< that ran the work-item: NVIDIA's %smid
};

/// Decodes the id that kernels/multiprocessor.cl wrote. Nothing if the buffer is still poisoned.
inline std::optional<std::uint32_t> known_multiprocessor(std::uint64_t id) {
  return id < UINT32_MAX ? std::optional(static_cast<std::uint32_t>(id)) : std::nullopt;
}

struct Mismatches {
  static constexpr std::size_t kMaxListed = 16;

  std::uint64_t count = 0;
  std::vector<Mismatch> first;  ///< the first few, at most one per multiprocessor

  void add(const Mismatch& one) {
    ++count;
    if (first.size() < kMaxListed &&
        (!one.multiprocessor ||
         std::ranges::count(first, one.multiprocessor, &Mismatch::multiprocessor) == 0))
      first.push_back(one);
  }
};

/// Describes one or more wrong work-items: "work-item 3 returned 0x5, expected 0x4 (2 wrong in
/// total, on multiprocessor 7)".
std::string describe(const Mismatches& wrong);

}  // namespace gpucheck::runner
