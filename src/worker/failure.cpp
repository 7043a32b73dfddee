#include "gpucheck/worker/failure.hpp"

#include <fmt/format.h>

namespace gpucheck::worker {
namespace {

const char* code_of(Failure::Cause cause) {
  switch (cause) {
    case Failure::Cause::error:
      return "driver_error";
    case Failure::Cause::crash:
      return "driver_crashed";
    case Failure::Cause::exit:
      return "driver_exited";
    case Failure::Cause::hang:
      return "driver_hung";
    case Failure::Cause::refused_input:
      return "usage_error";
  }
  return "";
}

}  // namespace

std::string_view activity_of(Stage stage) {
  switch (stage) {
    case Stage::loading:
      return "starting up";
    case Stage::context:
      return "opening the device";
    case Stage::building:
      return "building the kernel";
    case Stage::running:
      return "running the kernel";
  }
  return "working";
}

std::string describe(const Failure& failure) {
  if (failure.cause == Failure::Cause::refused_input) return failure.detail;
  if (failure.cause == Failure::Cause::error) {
    return fmt::format("failed while {}: {}", activity_of(failure.stage), failure.detail);
  }
  return fmt::format("{} while {}", failure.detail, activity_of(failure.stage));
}

Finding finding_for(const Failure& failure, std::string_view subject) {
  const bool refused = failure.cause == Failure::Cause::refused_input;
  return {.code = code_of(failure.cause),
          .cause = refused ? fmt::format("{} on {}", failure.detail, subject)
                           : fmt::format("{} {}.", subject, describe(failure)),
          .evidence = failure.output};
}

}  // namespace gpucheck::worker
