#pragma once

#include <stdexcept>
#include <string>

namespace gpucheck::os {

/// The message is the dynamic linker's.
class LibraryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Loads a library for good, as if the program had been linked with it. Throws LibraryError.
void link_library(const std::string& name);

/// What a call to `name` would reach in a linked program, LD_PRELOAD included; else null.
void* linked_symbol(const char* name);

}  // namespace gpucheck::os
