#pragma once

#include <cerrno>
#include <system_error>

namespace gpucheck::os {

[[noreturn]] inline void throw_last_error(const char* action) {
  throw std::system_error(errno, std::generic_category(), action);
}

}  // namespace gpucheck::os
