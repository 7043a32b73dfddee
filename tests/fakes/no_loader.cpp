// Under LD_AUDIT, makes the dynamic linker find no OpenCL loader, as on a machine without one.

#include <link.h>

#include <cstring>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned source) {
  const bool is_candidate = source != LA_SER_ORIG && std::strstr(name, "libOpenCL.so") != nullptr;
  return is_candidate ? nullptr : const_cast<char*>(name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
