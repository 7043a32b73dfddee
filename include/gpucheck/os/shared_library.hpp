#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace gpucheck::os {

/// The message is the dynamic linker's.
class LibraryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A library, loaded for good as if the program had been linked with it. Windows looks for a
/// bare name in the system's folders only.
class SharedLibrary {
 public:
  /// Throws LibraryError.
  explicit SharedLibrary(const std::string& name);

  /// What a call would reach in a linked program, preloaded libraries included; else null.
  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;
  void* handle_;
};

/// What came of loading a library.
struct LoadResult {
  std::optional<std::string> error;  ///< the dynamic linker's words, even if it loaded lazily
  std::string path;                  ///< with links resolved; empty if it did not load
  bool has_symbol = false;
  std::optional<std::string> version;  ///< a DLL's own: "32.0.15.6094"
};

/// Loads a library for good, which runs its code, and looks for one symbol in it.
LoadResult try_library(const std::string& name, const char* symbol);

/// Whether the file is a library for another processor than this program's. The dynamic linker
/// reports such a file as missing.
bool is_for_another_processor(const std::string& path);

}  // namespace gpucheck::os
