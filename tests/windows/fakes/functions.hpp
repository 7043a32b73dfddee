#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

// The functions whose first argument is one of the driver's objects.
// clang-format off
#define FOR_EACH_FUNCTION(X) \
  X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) \
  X(clCreateKernel) X(clCreateProgramWithBinary) X(clCreateProgramWithSource) \
  X(clEnqueueFillBuffer) X(clEnqueueMapBuffer) X(clEnqueueNDRangeKernel) \
  X(clEnqueueReadBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) \
  X(clFinish) X(clFlush) X(clGetDeviceIDs) \
  X(clGetDeviceInfo) X(clGetEventInfo) X(clGetEventProfilingInfo) \
  X(clGetKernelArgInfo) X(clGetKernelInfo) X(clGetKernelWorkGroupInfo) \
  X(clGetMemObjectInfo) X(clGetPlatformInfo) X(clGetProgramBuildInfo) \
  X(clGetProgramInfo) X(clReleaseCommandQueue) X(clReleaseContext) \
  X(clReleaseDevice) X(clReleaseEvent) X(clReleaseKernel) \
  X(clReleaseMemObject) X(clReleaseProgram) X(clRetainDevice) \
  X(clRetainEvent) X(clSetKernelArg)
// clang-format on
