#pragma once

#include <optional>
#include <string>

#include "gpucheck/model/interface.hpp"
#include "gpucheck/model/statistics.hpp"
#include "gpucheck/runner/mismatch.hpp"

namespace gpucheck::runner {

/// A kernel that saturates a device with arithmetic in one number type. Every work-item's result is
/// verified. Its launches start short and grow.
class CheckedKernel : public Interface {
 public:
  struct Run {
    Seconds time{};
    Mismatches wrong;
    /// A multiply-add counts as two; nothing while launches still grow.
    std::optional<double> operations;
  };

  virtual Run run() = 0;

  /// "fp32".
  [[nodiscard]] virtual std::string type_name() const = 0;
};

}  // namespace gpucheck::runner
