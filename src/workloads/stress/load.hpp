#pragma once

// The kernels of the stress test, and their schedule.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/runner/checked_kernel.hpp"

namespace gpucheck::workloads::stress {

/// The first third of each period is mixed arithmetic and memory passes. The rest is the tensor
/// phase. That phase is long and continuous, because a pulsed load can trip the power supply.
class Schedule {
 public:
  explicit Schedule(Seconds duration) : period_(std::min(duration, Seconds(30))) {}

  [[nodiscard]] bool is_tensor_phase(Seconds elapsed) const;

  /// Which of `count` number types runs at this time. Each runs for at most a second.
  [[nodiscard]] std::size_t turn_at(Seconds elapsed, std::size_t count) const;

 private:
  Seconds period_;
};

struct LoadKernel {
  std::string test;  ///< as in a StressError
  std::unique_ptr<runner::CheckedKernel> kernel;
};

struct Load {
  std::vector<LoadKernel> mixed;   ///< never empty
  std::vector<LoadKernel> tensor;  ///< those that draw full power; empty without tensor cores
  std::optional<std::string> tensor_route;
  std::vector<std::string> untested;  ///< the card's other tensor types, each with the reason
};

/// Builds the kernels for every number type that the device supports. Tensor kernels that leave
/// room for a concurrent kernel call `concurrent_work` while they run, until it returns false.
Load build_load(backend::Context& context, std::uint64_t seed,
                const std::function<bool()>& concurrent_work);

}  // namespace gpucheck::workloads::stress
