// Built as libcuda.so.1 or, if DEVICE_TYPE is defined, as an OpenCL library with such a device.

#include "driver.hpp"

#ifdef DEVICE_TYPE

int clEnqueueNDRangeKernel(void* /*queue*/) { return 0; }

extern "C" int clGetCommandQueueInfo() { return 0; }

extern "C" int clGetDeviceInfo(void* /*device*/, unsigned key, std::size_t /*size*/, void* answer) {
  constexpr unsigned kDeviceType = 0x1000;
  if (key == kDeviceType) *static_cast<long*>(answer) = DEVICE_TYPE;
  return 0;
}

#else

int cuInit(unsigned /*flags*/) { return 0; }

int cuLaunchKernel(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
                   long k) {
  const std::array<long, 11> expected = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  return std::array{a, b, c, d, e, f, g, h, i, j, k} == expected ? 0 : 1;
}

std::array<long, 8> eight_times(long value) {
  return {value, value, value, value, value, value, value, value};
}

#endif
