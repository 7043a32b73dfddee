// Calls go through OpenCL.dll or, where one driver must be tried alone, straight into that driver.
// By cl_khr_icd, each of its objects starts with a pointer to its table of functions.

#include "../api.hpp"

#include <CL/cl_icd.h>

#include <map>

#include "gpucheck/os/conventions.hpp"
#include "gpucheck/os/process.hpp"
#include "gpucheck/os/shared_library.hpp"

namespace gpucheck::backend::opencl {
namespace {

const cl_icd_dispatch& table_of(const void* object) {
  return **static_cast<const cl_icd_dispatch* const*>(object);
}

template <auto Entry, class Function>
struct ByFirstArgument;

template <auto Entry, class Result, class Object, class... Rest>
struct ByFirstArgument<Entry, Result(Object, Rest...)> {
  static Result call(Object object, Rest... rest) {
    return (table_of(object).*Entry)(object, rest...);
  }
};

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* user,
                          cl_int* error) {
  return table_of(devices[0]).clCreateContext(properties, count, devices, notify, user, error);
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  return table_of(events[0]).clWaitForEvents(count, events);
}

void* function_of_driver(const std::string& library, const std::string& name) {
  if (name == "clGetPlatformIDs") {
    auto* const extension =
        os::SharedLibrary(library).function<void*(const char*)>("clGetExtensionFunctionAddress");
    return extension != nullptr ? extension("clIcdGetPlatformIDsKHR") : nullptr;
  }
  // clang-format off
#define GPUCHECK_DISPATCH(name) \
  {#name, reinterpret_cast<void*>(&ByFirstArgument<&cl_icd_dispatch::name, decltype(name)>::call)}
  // clang-format on
  static const std::map<std::string, void*> functions = {
      {"clCreateContext", reinterpret_cast<void*>(&create_context)},
      {"clWaitForEvents", reinterpret_cast<void*>(&wait_for_events)},
      GPUCHECK_DISPATCH(clBuildProgram),
      GPUCHECK_DISPATCH(clCreateBuffer),
      GPUCHECK_DISPATCH(clCreateCommandQueue),
      GPUCHECK_DISPATCH(clCreateKernel),
      GPUCHECK_DISPATCH(clCreateProgramWithBinary),
      GPUCHECK_DISPATCH(clCreateProgramWithSource),
      GPUCHECK_DISPATCH(clEnqueueFillBuffer),
      GPUCHECK_DISPATCH(clEnqueueMapBuffer),
      GPUCHECK_DISPATCH(clEnqueueNDRangeKernel),
      GPUCHECK_DISPATCH(clEnqueueReadBuffer),
      GPUCHECK_DISPATCH(clEnqueueUnmapMemObject),
      GPUCHECK_DISPATCH(clEnqueueWriteBuffer),
      GPUCHECK_DISPATCH(clFinish),
      GPUCHECK_DISPATCH(clFlush),
      GPUCHECK_DISPATCH(clGetDeviceIDs),
      GPUCHECK_DISPATCH(clGetDeviceInfo),
      GPUCHECK_DISPATCH(clGetEventInfo),
      GPUCHECK_DISPATCH(clGetEventProfilingInfo),
      GPUCHECK_DISPATCH(clGetKernelArgInfo),
      GPUCHECK_DISPATCH(clGetKernelInfo),
      GPUCHECK_DISPATCH(clGetKernelWorkGroupInfo),
      GPUCHECK_DISPATCH(clGetPlatformInfo),
      GPUCHECK_DISPATCH(clGetProgramBuildInfo),
      GPUCHECK_DISPATCH(clGetProgramInfo),
      GPUCHECK_DISPATCH(clReleaseCommandQueue),
      GPUCHECK_DISPATCH(clReleaseContext),
      GPUCHECK_DISPATCH(clReleaseDevice),
      GPUCHECK_DISPATCH(clReleaseEvent),
      GPUCHECK_DISPATCH(clReleaseKernel),
      GPUCHECK_DISPATCH(clReleaseMemObject),
      GPUCHECK_DISPATCH(clReleaseProgram),
      GPUCHECK_DISPATCH(clRetainDevice),
      GPUCHECK_DISPATCH(clRetainEvent),
      GPUCHECK_DISPATCH(clSetKernelArg)};
#undef GPUCHECK_DISPATCH
  return functions.contains(name) ? functions.at(name) : nullptr;
}

}  // namespace

void* function_named(const char* name) {
  if (const auto library = os::environment_variable(kOnlyDriverVariable))
    return function_of_driver(*library, name);
  return os::SharedLibrary(os::conventions().opencl_loader).function<void>(name);
}

}  // namespace gpucheck::backend::opencl
