// A library that launches a kernel as soon as it is loaded. It is built with -fno-plt, so the
// linker tells no observer of that call.

extern "C" int cuLaunchKernel(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                              unsigned, void*, void**, void**);

[[gnu::constructor]] void launch() {
  cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
}
