#include "../api.hpp"
#include "gpucheck/os/conventions.hpp"
#include "gpucheck/os/shared_library.hpp"

namespace gpucheck::backend::opencl {

void* function_named(const char* name) {
  return os::SharedLibrary(os::conventions().opencl_loader).function<void>(name);
}

}  // namespace gpucheck::backend::opencl
