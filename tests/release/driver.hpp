#pragma once

// The least of CUDA and OpenCL that a program needs to launch a kernel.

#include <array>
#include <cstddef>

extern "C" {
int cuInit(unsigned flags);
/// It fails unless its arguments are 1 to 11, of which several travel on the stack.
int cuLaunchKernel(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
                   long k);
int clEnqueueNDRangeKernel(void* queue);
}

/// On aarch64, the address of so large a result travels in register x8.
std::array<long, 8> eight_times(long value);
