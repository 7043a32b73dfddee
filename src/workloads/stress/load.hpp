#pragma once

// Which arithmetic a device does when.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/runner/checked_kernel.hpp"

namespace gpucheck::workloads::stress {

/// Each period starts with a third of mixed work and memory passes. The rest is the tensor phase,
/// which is long and unbroken: a load that pulses tests the power supply, and can trip it.
class Schedule {
 public:
  explicit Schedule(Seconds duration) : period_(std::min(duration, Seconds(30))) {}

  [[nodiscard]] bool is_tensor_phase(Seconds elapsed) const;

  /// Which of `count` number types has its turn then, for a second at most.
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

/// Builds the kernels of every number type that the device has. Tensor kernels that leave room
/// for it call `meanwhile` as they run, until it returns false.
Load build_load(backend::Context& context, std::uint64_t seed,
                const std::function<bool()>& meanwhile);

}  // namespace gpucheck::workloads::stress
