#pragma once

#include <cstddef>

namespace gpucheck::render {

/// How text is set for a terminal or a text file.
struct Style {
  bool color = false;
  bool verbose = false;
  std::size_t columns = 80;
};

}  // namespace gpucheck::render
