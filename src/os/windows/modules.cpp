#include "gpucheck/os/windows/modules.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "gpucheck/model/text.hpp"
#include "spawn.hpp"

#include <psapi.h>

namespace gpucheck::os {

struct ModuleScanner::State {
  // Holding a process's handle prevents its id from being reused.
  struct Process {
    Handle handle;
    std::set<HMODULE> modules;
  };

  void scan_process(int id, std::vector<ModuleSighting>& found);

  std::map<int, Process> processes;
};

void ModuleScanner::State::scan_process(int id, std::vector<ModuleSighting>& found) {
  using Kind = ModuleSighting::Kind;
  std::wstring path(32768, L'\0');
  const auto [entry, is_new] = processes.try_emplace(id);
  Process& process = entry->second;
  if (is_new) {
    process.handle = own(::OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, id));
    auto size = static_cast<DWORD>(path.size());
    if (::QueryFullProcessImageNameW(process.handle.get(), 0, path.data(), &size) == 0) size = 0;
    found.push_back({Kind::process, id, printable(narrow({path.data(), size}))});
  }
  std::vector<HMODULE> modules(4096);
  const auto room = static_cast<DWORD>(modules.size() * sizeof(void*));
  DWORD bytes = 0;
  // It fails while the process is starting or changing its list.
  if (::EnumProcessModulesEx(process.handle.get(), modules.data(), room, &bytes,
                             LIST_MODULES_ALL) == 0)
    return;
  modules.resize(std::min(bytes, room) / sizeof(void*));
  for (HMODULE module : modules) {
    if (process.modules.contains(module)) continue;
    const DWORD size = ::GetModuleFileNameExW(process.handle.get(), module, path.data(),
                                              static_cast<DWORD>(path.size()));
    if (size == 0) continue;
    const std::string file = printable(narrow({path.data(), size}));
    found.push_back({process.modules.empty() ? Kind::executable : Kind::library, id, file});
    process.modules.insert(module);
  }
}

ModuleScanner::ModuleScanner() : state_(std::make_unique<State>()) {}

ModuleScanner::~ModuleScanner() = default;

std::vector<ModuleSighting> ModuleScanner::scan() {
  std::vector<ModuleSighting> found;
  for (const int id : user_process_tree()) state_->scan_process(id, found);
  return found;
}

}  // namespace gpucheck::os
