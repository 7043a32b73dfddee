#pragma once

// What the files that implement backend/backend.hpp share.

#include "bindings.hpp"
#include "gpucheck/backend/backend.hpp"

namespace gpucheck::backend::opencl {

/// Calls a CLHPP constructor whose last parameter takes its error. `call` is its C function.
template <class Object, class... Arguments>
Object create(const char* call, const Arguments&... arguments) {
  cl_int error = CL_SUCCESS;
  Object object(arguments..., &error);
  check(error, call);
  return object;
}

struct ClBuffer final : Buffer {
  ClBuffer(const cl::Context& context, cl_mem_flags flags, std::size_t bytes)
      : handle(create<cl::Buffer>("clCreateBuffer", context, flags, bytes, nullptr)) {}

  cl::Buffer handle;
};

inline const cl::Buffer& handle_of(const Buffer& buffer) {
  return static_cast<const ClBuffer&>(buffer).handle;
}
const cl::Kernel& handle_of(const Kernel& kernel);
const cl::CommandQueue& handle_of(const Stream& stream);

std::unique_ptr<Stream> create_stream(const cl::Context& context, const cl::Device& device,
                                      DeviceClock& clock);
std::unique_ptr<Program> build(const cl::Context& context, const cl::Device& device,
                               const ProgramSource& source, bool binary_is_ptx);
std::unique_ptr<Program> load(const cl::Context& context, const cl::Device& device,
                              const std::string& binary);

}  // namespace gpucheck::backend::opencl
