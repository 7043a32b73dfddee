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

/// A library that stays loaded until exit, as if the program had been linked with it. On Windows a
/// bare name is searched for only in the system directories.
class SharedLibrary {
 public:
  /// Throws LibraryError.
  explicit SharedLibrary(const std::string& name);

  /// The function that a linked program would call, preloaded libraries included. Null if there is
  /// none.
  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;
  void* handle_;
};

/// The result of loading a library.
struct LoadResult {
  std::optional<std::string> error;  ///< the linker's error, even if a lazy load then worked
  std::string path;                  ///< with links resolved; empty if it did not load
  bool has_symbol = false;
  std::optional<std::string> version;  ///< a DLL's own: "32.0.15.6094"
};

/// Loads a library permanently, which runs its initialisers, and looks up one symbol in it.
LoadResult try_library(const std::string& name, const char* symbol);

/// Whether the file is a library for another CPU architecture than this program's. The dynamic
/// linker reports such a file as missing.
bool is_for_another_processor(const std::string& path);

}  // namespace gpucheck::os
