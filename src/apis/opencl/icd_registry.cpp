#include "icd_registry.hpp"

#include "gpucheck/model/text.hpp"

namespace gpucheck::apis::opencl {

std::string Loader::label() const {
  return printable(path) + (is_ocl_icd ? " (ocl-icd)" : " (Khronos)");
}

}  // namespace gpucheck::apis::opencl
