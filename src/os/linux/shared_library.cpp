#include "gpucheck/os/shared_library.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <cstring>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/posix/descriptor.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::os {

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(::dlopen(name.c_str(), RTLD_LAZY | RTLD_GLOBAL)) {
  if (handle_ == nullptr) {
    throw LibraryError(::dlerror());  // NOLINT(concurrency-mt-unsafe): per thread in glibc
  }
}

LoadResult try_library(const std::string& name, const char* symbol) {
  LoadResult result;
  void* handle = ::dlopen(name.c_str(), RTLD_NOW);
  if (handle == nullptr) {
    result.error = printable(::dlerror());  // NOLINT(concurrency-mt-unsafe): per thread in glibc
    handle = ::dlopen(name.c_str(), RTLD_LAZY);
  }
  const link_map* map = nullptr;
  if (handle == nullptr || ::dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) return result;
  std::error_code error;
  result.path = std::filesystem::weakly_canonical(map->l_name, error);
  result.has_symbol = ::dlsym(handle, symbol) != nullptr;
  return result;
}

bool is_for_another_processor(const std::string& path) {
  const auto header_of = [](const std::filesystem::path& file) {
    Elf32_Ehdr header{};  // the class and the machine are at the same place in both sizes
    const Descriptor input(::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (::read(input.number(), &header, sizeof header) != sizeof header) header = {};
    return header;
  };
  const Elf32_Ehdr other = header_of(path);
  const Elf32_Ehdr own = header_of(own_executable());
  return std::memcmp(other.e_ident, ELFMAG, SELFMAG) == 0 &&
         (other.e_ident[EI_CLASS] != own.e_ident[EI_CLASS] || other.e_machine != own.e_machine);
}

void* SharedLibrary::symbol(const char* name) const {
  void* const preloaded = ::dlsym(RTLD_DEFAULT, name);
  return preloaded != nullptr ? preloaded : ::dlsym(handle_, name);
}

}  // namespace gpucheck::os
