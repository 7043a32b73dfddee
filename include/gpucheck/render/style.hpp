#pragma once

#include <cstddef>

namespace gpucheck::render {

struct Style {
  bool color = false;
  bool verbose = false;
  std::size_t columns = 80;
};

}  // namespace gpucheck::render
