#pragma once

// Calls into the driver's library, libcuda.so.1 or nvcuda.dll, which is opened at run time.

#include <memory>
#include <string>

#include "cuda.hpp"
#include "driver.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/os/conventions.hpp"
#include "gpucheck/os/shared_library.hpp"

/// The driver's function of this name.
#define GPUCHECK_CU(name) entry_point<decltype(driver::name)>([] { return #name; })
/// Calls it, and throws DriverError if it fails.
#define GPUCHECK_CU_CALL(name, ...) check(GPUCHECK_CU(name)(__VA_ARGS__), #name)

namespace gpucheck::backend::cuda {

/// Each call site passes a distinct lambda type as `name`, so it looks up its function only once.
template <class Function, class Name>
Function* entry_point(Name name) {
  static auto* const address =
      os::SharedLibrary(os::conventions().cuda_library).function<Function>(name());
  if (address == nullptr)
    throw DriverError(std::string(os::conventions().cuda_library) + " lacks " + name());
  return address;
}

/// Throws DriverError, naming the call, unless it succeeded.
void check(driver::Result code, std::string_view call, std::string log = {});

using Owned = std::unique_ptr<void, driver::Result (*)(driver::Handle)>;

/// Calls a function that returns a handle through its first parameter, and takes ownership of the
/// handle.
template <class Function, class... Arguments>
Owned create(const char* call, driver::Result (*release)(driver::Handle), Function function,
             Arguments... arguments) {
  driver::Handle handle = nullptr;
  check(function(&handle, arguments...), call);
  return {handle, release};
}

unsigned attribute_of(int device, driver::Attribute attribute);
std::string device_name(int device);
/// "sm_90".
std::optional<std::string> architecture_of(int device);

}  // namespace gpucheck::backend::cuda
