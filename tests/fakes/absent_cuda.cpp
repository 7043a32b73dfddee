// Built twice: as a library that is named /nonexistent/libcuda.so.1, and as one that needs it. The
// second stands in for libcuda.so.1. The dynamic linker stops there and says that there is no such
// file, as on a machine without CUDA, even where a real libcuda is installed.

extern "C" int absent_cuda() { return 0; }
