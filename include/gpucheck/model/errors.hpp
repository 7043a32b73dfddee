#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace gpucheck {

/// A bad argument, unreadable input or unwritable output. The message is one line.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A driver call failed. The log is whatever else the driver had to say, such as a build log.
class DriverError : public std::runtime_error {
 public:
  explicit DriverError(const std::string& message, std::string log = {})
      : std::runtime_error(message), log_(std::move(log)) {}

  [[nodiscard]] const std::string& log() const { return log_; }

 private:
  std::string log_;
};

}  // namespace gpucheck
