#include <algorithm>

#include "application.hpp"

int main(int argc, char** argv) {
  return gpucheck::cli::run({argv + std::min(argc, 1), argv + argc});
}
