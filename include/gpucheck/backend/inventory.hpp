#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/errors.hpp"

namespace gpucheck::backend {

/// What an API's driver says of itself, where the API has a single one.
struct DriverState {
  unsigned version = 0;                   ///< in the API's own encoding; 0 if it does not say
  std::optional<std::string> init_error;  ///< the call that failed to start it, and its error
  DriverErrorKind init_error_kind = DriverErrorKind::other;
};

/// What one API shows.
struct Inventory {
  std::vector<Platform> platforms;
  std::vector<Device> devices;
  DriverState driver;
};

}  // namespace gpucheck::backend
