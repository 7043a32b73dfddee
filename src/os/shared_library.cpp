#include "gpucheck/os/shared_library.hpp"

#include <dlfcn.h>

namespace gpucheck::os {

void link_library(const std::string& name) {
  if (::dlopen(name.c_str(), RTLD_LAZY | RTLD_GLOBAL) == nullptr) {
    throw LibraryError(::dlerror());  // NOLINT(concurrency-mt-unsafe): per thread in glibc
  }
}

void* linked_symbol(const char* name) { return ::dlsym(RTLD_DEFAULT, name); }

}  // namespace gpucheck::os
