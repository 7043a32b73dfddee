#include "gpucheck/os/observer.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "gpucheck/model/text.hpp"
#include "spawn.hpp"

#include <psapi.h>

namespace gpucheck::os {
namespace {

// Matches GPU drivers, runtimes and frameworks by the prefix of their file names.
bool is_gpu_library(const std::string& path) {
  const std::string name = lower_case(path.substr(path.rfind('\\') + 1));
  return std::ranges::any_of(
      std::array{"nvcuda",        "cudart",     "cublas",      "cudnn",
                 "cufft",         "curand",     "cusolver",    "cusparse",
                 "nvrtc",         "opencl",     "nvopencl",    "amdocl",
                 "igdrcl",        "intelocl",   "amdhip",      "ze_loader",
                 "vulkan-1",      "directml",   "d3d11.",      "d3d12.",
                 "opengl32",      "torch_",     "onnxruntime", "_pywrap_tensorflow_internal",
                 "xla_extension", "jax_common", "ggml"},
      [&](const char* start) { return name.starts_with(start); });
}

}  // namespace

struct Observer::State {
  // Holding a process's handle prevents its id from being reused.
  struct Process {
    Handle handle;
    std::set<HMODULE> modules;
  };

  void poll_process(int id);

  std::map<int, Process> processes;
  std::vector<ObservedEvent> events;
  std::chrono::steady_clock::time_point next_poll;
};

void Observer::State::poll_process(int id) {
  std::wstring path(32768, L'\0');
  const auto [entry, is_new] = processes.try_emplace(id);
  Process& process = entry->second;
  if (is_new) {
    process.handle = own(::OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, id));
    auto size = static_cast<DWORD>(path.size());
    if (::QueryFullProcessImageNameW(process.handle.get(), 0, path.data(), &size) == 0) size = 0;
    events.push_back({EventKind::executing, id, 0, "", printable(narrow({path.data(), size}))});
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
    if (process.modules.empty()) events.push_back({EventKind::started, id, 0, "", file});
    if (!process.modules.empty() && is_gpu_library(file))
      events.push_back({EventKind::loaded, id, 0, "", file});
    process.modules.insert(module);
  }
}

Observer::Observer() : state_(std::make_unique<State>()) {}

Observer::~Observer() = default;

void Observer::poll() {
  const auto start = std::chrono::steady_clock::now();
  if (start < state_->next_poll) return;
  for (const int id : user_process_tree()) state_->poll_process(id);
  // Limit polling to about 5% of a core.
  state_->next_poll = start + 20 * (std::chrono::steady_clock::now() - start);
}

std::vector<ObservedEvent> Observer::events() const { return state_->events; }

// NOLINTBEGIN(readability-convert-member-functions-to-static): Linux's need the object
EnvironmentChanges Observer::environment() const { return {}; }

LaunchCounts Observer::launches() const { return {}; }

bool Observer::is_complete() const { return true; }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace gpucheck::os
