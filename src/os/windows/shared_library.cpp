#include "gpucheck/os/shared_library.hpp"

#include <fmt/format.h>

#include <vector>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/conventions.hpp"
#include "gpucheck/os/windows/system.hpp"
#include "win32.hpp"

namespace gpucheck::os {
namespace {

// Resolves a library name. For safety it never searches gpucheck's own directory (often Downloads),
// the current directory or PATH.
std::filesystem::path place_of(const std::string& name) {
  std::filesystem::path path = std::filesystem::path(name).make_preferred();
  if (name.find_first_of("/\\") != std::string::npos) return path;
  std::error_code error;
  if (name == conventions().nvml_library && !exists(system_directory() / name, error)) {
    // Drivers from before the DCH format keep it here.
    if (const auto programs =
            registry_text(HKEY_LOCAL_MACHINE, LR"(SOFTWARE\Microsoft\Windows\CurrentVersion)",
                          L"ProgramFilesDir"))
      return std::filesystem::path(*programs) / R"(NVIDIA Corporation\NVSMI)" / name;
  }
  return system_directory() / name;
}

HMODULE load(const std::string& name) {
  const std::filesystem::path path = place_of(name);
  // Its dependencies are searched for in its own directory, not in gpucheck's.
  if (const HMODULE module = ::LoadLibraryExW(path.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH))
    return module;
  const auto code = static_cast<int>(::GetLastError());
  throw LibraryError(fmt::format("{}: {} (error {})", path.string(),
                                 trimmed(std::system_category().message(code)), code));
}

std::optional<std::string> file_version_of(const std::wstring& path) {
  const auto size_of = GPUCHECK_SYSTEM(L"version.dll", GetFileVersionInfoSizeW);
  const auto read = GPUCHECK_SYSTEM(L"version.dll", GetFileVersionInfoW);
  const auto query = GPUCHECK_SYSTEM(L"version.dll", VerQueryValueW);
  if (size_of == nullptr || read == nullptr || query == nullptr) return std::nullopt;
  std::vector<char> block(size_of(path.c_str(), nullptr));
  void* value = nullptr;
  UINT bytes = 0;
  if (block.empty() || read(path.c_str(), 0, static_cast<DWORD>(block.size()), block.data()) == 0 ||
      query(block.data(), L"\\", &value, &bytes) == 0 || bytes < sizeof(VS_FIXEDFILEINFO))
    return std::nullopt;
  const auto& info = *static_cast<const VS_FIXEDFILEINFO*>(value);
  return fmt::format("{}.{}.{}.{}", HIWORD(info.dwFileVersionMS), LOWORD(info.dwFileVersionMS),
                     HIWORD(info.dwFileVersionLS), LOWORD(info.dwFileVersionLS));
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& name) : handle_(load(name)) {}

void* SharedLibrary::symbol(const char* name) const {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), name));
}

LoadResult try_library(const std::string& name, const char* symbol) {
  try {
    const HMODULE module = load(name);
    const std::filesystem::path path = place_of(name);
    return {.path = path.string(),
            .has_symbol = ::GetProcAddress(module, symbol) != nullptr,
            .version = file_version_of(path.native())};
  } catch (const LibraryError& error) {
    return {.error = printable(error.what())};
  }
}

}  // namespace gpucheck::os
