#pragma once

#include "gpucheck/os/shared_library.hpp"
#include "nvml_api.hpp"

namespace gpucheck::telemetry::nvml {

/// Any function may be missing from an old driver, and costs only its own reading.
template <class... Arguments>
int call(const char* name, Arguments... arguments) {
  auto* const function = reinterpret_cast<int (*)(Arguments...)>(os::linked_symbol(name));
  return function != nullptr ? function(arguments...) : kFunctionNotFound;
}

}  // namespace gpucheck::telemetry::nvml
