#pragma once

// OpenCL-CLHPP, with the loader opened at run time. Each C function that is called, by CLHPP or
// directly, is a macro for a function that looks it up on first use. One that is missing from the
// list below fails to link.

#include "api.hpp"

// All the C declarations come before the macros that take their names.
#include <CL/opencl.h>

#include <algorithm>
#include <array>

namespace gpucheck::backend::opencl {

/// A string literal as a template argument.
template <std::size_t Size>
struct FunctionName {
  // NOLINTNEXTLINE(*-avoid-c-arrays,*-explicit-constructor): a literal has to convert to it
  constexpr FunctionName(const char (&name)[Size]) { std::copy_n(name, Size, text.begin()); }

  std::array<char, Size> text{};
};

/// Throws DriverError if the loader lacks the function, and os::LibraryError if there is no loader.
void* required_function(const char* name);

template <FunctionName Name, class Function>
struct EntryPoint;

template <FunctionName Name, class Result, class... Arguments>
struct EntryPoint<Name, Result(Arguments...)> {
  using Pointer = Result (*)(Arguments...);

  static Result call(Arguments... arguments) {
    static const auto function = reinterpret_cast<Pointer>(required_function(Name.text.data()));
    return function(arguments...);
  }

  /// It does not throw: there is an object to destroy, so the loader is open.
  static Result call_in_destructor(Arguments... arguments) {
    static const auto function = reinterpret_cast<Pointer>(function_named(Name.text.data()));
    return function != nullptr ? function(arguments...) : CL_INVALID_OPERATION;
  }
};

}  // namespace gpucheck::backend::opencl

#define GPUCHECK_CL(name) gpucheck::backend::opencl::EntryPoint<#name, decltype(name)>

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCL's
#define clBuildProgram GPUCHECK_CL(clBuildProgram)::call
#define clCreateBuffer GPUCHECK_CL(clCreateBuffer)::call
#define clCreateCommandQueue GPUCHECK_CL(clCreateCommandQueue)::call
#define clCreateContext GPUCHECK_CL(clCreateContext)::call
#define clCreateKernel GPUCHECK_CL(clCreateKernel)::call
#define clCreateProgramWithBinary GPUCHECK_CL(clCreateProgramWithBinary)::call
#define clCreateProgramWithSource GPUCHECK_CL(clCreateProgramWithSource)::call
#define clEnqueueFillBuffer GPUCHECK_CL(clEnqueueFillBuffer)::call
#define clEnqueueMapBuffer GPUCHECK_CL(clEnqueueMapBuffer)::call
#define clEnqueueNDRangeKernel GPUCHECK_CL(clEnqueueNDRangeKernel)::call
#define clEnqueueReadBuffer GPUCHECK_CL(clEnqueueReadBuffer)::call
#define clEnqueueWriteBuffer GPUCHECK_CL(clEnqueueWriteBuffer)::call
#define clFlush GPUCHECK_CL(clFlush)::call
#define clGetDeviceIDs GPUCHECK_CL(clGetDeviceIDs)::call
#define clGetDeviceInfo GPUCHECK_CL(clGetDeviceInfo)::call
#define clGetEventInfo GPUCHECK_CL(clGetEventInfo)::call
#define clGetEventProfilingInfo GPUCHECK_CL(clGetEventProfilingInfo)::call
#define clGetKernelArgInfo GPUCHECK_CL(clGetKernelArgInfo)::call
#define clGetKernelInfo GPUCHECK_CL(clGetKernelInfo)::call
#define clGetKernelWorkGroupInfo GPUCHECK_CL(clGetKernelWorkGroupInfo)::call
#define clGetPlatformIDs GPUCHECK_CL(clGetPlatformIDs)::call
#define clGetPlatformInfo GPUCHECK_CL(clGetPlatformInfo)::call
#define clGetProgramBuildInfo GPUCHECK_CL(clGetProgramBuildInfo)::call
#define clGetProgramInfo GPUCHECK_CL(clGetProgramInfo)::call
#define clRetainDevice GPUCHECK_CL(clRetainDevice)::call
#define clRetainEvent GPUCHECK_CL(clRetainEvent)::call
#define clSetKernelArg GPUCHECK_CL(clSetKernelArg)::call
#define clWaitForEvents GPUCHECK_CL(clWaitForEvents)::call

#define clEnqueueUnmapMemObject GPUCHECK_CL(clEnqueueUnmapMemObject)::call_in_destructor
#define clFinish GPUCHECK_CL(clFinish)::call_in_destructor
#define clReleaseCommandQueue GPUCHECK_CL(clReleaseCommandQueue)::call_in_destructor
#define clReleaseContext GPUCHECK_CL(clReleaseContext)::call_in_destructor
#define clReleaseDevice GPUCHECK_CL(clReleaseDevice)::call_in_destructor
#define clReleaseEvent GPUCHECK_CL(clReleaseEvent)::call_in_destructor
#define clReleaseKernel GPUCHECK_CL(clReleaseKernel)::call_in_destructor
#define clReleaseMemObject GPUCHECK_CL(clReleaseMemObject)::call_in_destructor
#define clReleaseProgram GPUCHECK_CL(clReleaseProgram)::call_in_destructor
// NOLINTEND(readability-identifier-naming)

// CLHPP's exceptions stay off: its error codes go to check(), whose DriverError names the error.
// Its default platform, device, context and queue are never set, so they call nothing at exit.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
