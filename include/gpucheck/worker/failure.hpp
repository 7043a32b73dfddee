#pragma once

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/result.hpp"

namespace gpucheck::worker {

/// "building the kernel".
std::string_view activity_of(Stage stage);

/// How a worker came to grief. All of its text is printable.
struct Failure {
  enum class Cause { error, crash, exit, hang, refused_input };

  Cause cause = Cause::error;
  Stage stage = Stage::loading;
  std::string detail;               ///< "crashed with SIGSEGV (Segmentation fault)"
  std::vector<std::string> output;  ///< the last of what the driver printed or logged
};

/// "crashed with SIGSEGV (Segmentation fault) while building the kernel".
std::string describe(const Failure& failure);

/// A finding that blames `subject`, such as "1:0 NVIDIA H200".
Finding finding_for(const Failure& failure, std::string_view subject);

class Failed : public std::exception {
 public:
  explicit Failed(Failure failure) : failure_(std::move(failure)) {}

  [[nodiscard]] const Failure& failure() const { return failure_; }
  [[nodiscard]] const char* what() const noexcept override { return failure_.detail.c_str(); }

 private:
  Failure failure_;
};

}  // namespace gpucheck::worker
