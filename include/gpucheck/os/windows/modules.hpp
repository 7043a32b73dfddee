#pragma once

#include <memory>
#include <string>
#include <vector>

namespace gpucheck::os {

/// Something that a scan found in a process of the user's command.
struct ModuleSighting {
  enum class Kind {
    process,     ///< the path is empty if the process may not be looked into
    executable,  ///< its first module, once its modules can be listed
    library
  };

  Kind kind = Kind::process;
  int process = 0;
  std::string path;  ///< printable
};

/// Lists, from outside, the processes of the user's command and the modules that they have loaded.
class ModuleScanner {
 public:
  ModuleScanner();
  ModuleScanner(const ModuleScanner&) = delete;
  ModuleScanner& operator=(const ModuleScanner&) = delete;
  ~ModuleScanner();

  /// What is new since the last scan.
  std::vector<ModuleSighting> scan();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpucheck::os
