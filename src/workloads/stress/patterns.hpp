#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/runner/mismatch.hpp"
#include "gpucheck/runner/sizing.hpp"

namespace gpucheck::workloads::stress {

/// Memory is had and tested in multiples of this.
inline constexpr std::uint64_t kGranuleBytes = 1 << 20;

/// As kernels/patterns.cl takes it.
struct Pattern {
  const char* name;
  std::uint32_t kind;
  std::uint64_t key;
};

/// The three kinds take turns. Each is followed, a turn later, by its inverse or a new seed.
Pattern pattern_for(std::uint64_t pass, std::uint64_t seed);

/// A device's memory under test: many buffers, with one range of addresses.
class TestedMemory {
 public:
  /// Builds the kernels.
  explicit TestedMemory(backend::Context& context);

  /// Adds one buffer toward `wanted` bytes in all. It counts only once a kernel has used it, since
  /// drivers put off allocating. False if there is no more to do or to be had.
  bool grow(std::uint64_t wanted);

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  /// The first refusal, even if smaller buffers made up for it.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

  struct Comparison {
    std::uint64_t end = 0;
    bool is_whole = false;  ///< every work-group did its part
    runner::Mismatches wrong;
  };

  /// Each goes from `begin` toward `end` for some 50 ms, and says where it stopped.
  std::uint64_t fill(const Pattern& pattern, std::uint64_t begin, std::uint64_t end);
  Comparison compare(const Pattern& pattern, std::uint64_t begin, std::uint64_t end);

  /// Spoils the word at address 0 and compares. Is not whole unless that word is found, which is
  /// then left out of the mismatches.
  Comparison self_test();

 private:
  struct Region {
    std::unique_ptr<backend::Buffer> buffer;
    std::uint64_t address, bytes;
  };

  std::uint64_t launch(backend::Kernel& kernel, runner::LaunchSizer& sizer, const Pattern& pattern,
                       std::uint64_t begin, std::uint64_t end);

  backend::Context& context_;
  std::unique_ptr<backend::Stream> stream_;  // its own, to compare while other kernels run
  std::unique_ptr<backend::Kernel> fill_, compare_;
  std::unique_ptr<backend::Buffer> log_;
  runner::LaunchSizer fill_sizer_{1}, compare_sizer_{1};
  std::vector<Region> regions_;
  std::uint64_t bytes_ = 0;
  std::uint64_t buffer_bytes_;
  std::optional<std::string> failure_;
};

}  // namespace gpucheck::workloads::stress
