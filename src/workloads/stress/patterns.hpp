#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/runner/mismatch.hpp"
#include "gpucheck/runner/sizing.hpp"

namespace gpucheck::workloads::stress {

/// Memory is allocated and tested in multiples of this.
inline constexpr std::uint64_t kGranuleBytes = 1 << 20;

/// A test pattern, in the form that kernels/patterns.cl takes.
struct Pattern {
  const char* name;
  std::uint32_t kind;
  std::uint64_t key;
};

/// The three kinds of pattern rotate. Each time a kind comes round again, it is inverted or
/// reseeded.
Pattern pattern_for(std::uint64_t pass, std::uint64_t seed);

/// A device's memory under test: many buffers, with one range of addresses.
class TestedMemory {
 public:
  /// Builds the kernels.
  explicit TestedMemory(backend::Context& context);

  /// Allocates one more buffer toward a total of `wanted` bytes. The buffer counts only once a
  /// kernel has written to it, since drivers allocate lazily. Returns false if the total is reached
  /// or no more memory is available.
  bool grow(std::uint64_t wanted);

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  /// The first allocation failure, even if smaller buffers succeeded afterwards.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

  struct Comparison {
    std::uint64_t end = 0;
    bool is_complete = false;  ///< every work-group did its part
    runner::Mismatches wrong;
  };

  /// Each works from `begin` toward `end` for about 50 ms, and returns where it stopped.
  std::uint64_t fill(const Pattern& pattern, std::uint64_t begin, std::uint64_t end);
  Comparison compare(const Pattern& pattern, std::uint64_t begin, std::uint64_t end);

  /// Corrupts the word at address 0 and compares. The comparison counts as incomplete if it finds
  /// no error. The planted error is removed from the mismatches.
  Comparison self_test();

 private:
  struct Region {
    std::unique_ptr<backend::Buffer> buffer;
    std::uint64_t address, bytes;
  };

  std::uint64_t launch(backend::Kernel& kernel, runner::LaunchSizer& sizer, const Pattern& pattern,
                       std::uint64_t begin, std::uint64_t end);

  backend::Context& context_;
  std::unique_ptr<backend::Stream> stream_;  // separate, to compare while other kernels run
  std::unique_ptr<backend::Kernel> fill_, compare_;
  std::unique_ptr<backend::Buffer> log_;
  runner::LaunchSizer fill_sizer_{1}, compare_sizer_{1};
  std::vector<Region> regions_;
  std::uint64_t bytes_ = 0;
  std::uint64_t buffer_bytes_;
  std::optional<std::string> failure_;
};

}  // namespace gpucheck::workloads::stress
