#pragma once

// Declarations that the files of this backend share.

#include "api.hpp"
#include "gpucheck/backend/backend.hpp"

namespace gpucheck::backend::cuda {

class CuBuffer final : public Buffer {
 public:
  explicit CuBuffer(std::size_t bytes) { GPUCHECK_CU_CALL(cuMemAlloc_v2, &address_, bytes); }
  ~CuBuffer() override { free_(address_); }

  [[nodiscard]] driver::Pointer address() const { return address_; }

 private:
  // Looked up here, since a destructor must not throw.
  decltype(driver::cuMemFree_v2)* free_ = GPUCHECK_CU(cuMemFree_v2);
  driver::Pointer address_ = 0;
};

inline driver::Pointer address_of(const Buffer& buffer) {
  return static_cast<const CuBuffer&>(buffer).address();
}

void enqueue_kernel(const Kernel& kernel, std::size_t groups, std::size_t group_size,
                    driver::Handle stream);

std::unique_ptr<Stream> create_stream(DeviceClock& clock);

/// From PTX or a cubin. With `is_verbose`, the log has the assembler's report.
std::unique_ptr<Program> load(std::string image, bool is_verbose);

/// The PTX that the build compiled from a file in kernels/, with these macros.
std::string bundled_ptx(const ProgramSource& source);

}  // namespace gpucheck::backend::cuda
