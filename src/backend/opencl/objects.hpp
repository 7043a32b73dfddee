#pragma once

// What the files that implement backend/backend.hpp share.

#include "api.hpp"
#include "gpucheck/backend/backend.hpp"

namespace gpucheck::backend::opencl {

struct ClBuffer final : Buffer {
  ClBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes)
      : handle(create("clCreateBuffer", GPUCHECK_CL(clReleaseMemObject),
                      GPUCHECK_CL(clCreateBuffer), context, flags, bytes, nullptr)) {}

  Handle<cl_mem> handle;
};

inline cl_mem handle_of(const Buffer& buffer) {
  return static_cast<const ClBuffer&>(buffer).handle.get();
}
cl_kernel handle_of(const Kernel& kernel);
cl_command_queue handle_of(const Stream& stream);

std::unique_ptr<Stream> create_stream(cl_context context, cl_device_id device, DeviceClock& clock);
std::unique_ptr<Program> build(cl_context context, cl_device_id device, const ProgramSource& source,
                               bool binary_is_ptx);
std::unique_ptr<Program> load(cl_context context, cl_device_id device, const std::string& binary);

}  // namespace gpucheck::backend::opencl
