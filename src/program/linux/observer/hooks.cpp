// Intercepts calls to the traced functions. Each takes at most twelve arguments, all integers or
// pointers, and returns an int. So trampolines of a single signature can forward any of them.

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "notes.hpp"

// NOLINTBEGIN(performance-no-int-to-ptr): arguments are passed on as plain words
namespace gpucheck::program::observer {
namespace {

using Word = std::uintptr_t;
using Arguments = std::array<Word, 12>;
using Function = int(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Call {
  std::string_view name;
  const Arguments& arguments;
  int result;

  template <class Target>
  [[nodiscard]] Target* pointer(std::size_t index) const {
    return reinterpret_cast<Target*>(arguments[index]);
  }
};

struct Hook {
  std::string_view name;
  void (*after)(const Call&);
};

std::atomic<int> cuda_process = 0;  // the pid that initialised CUDA; a forked child inherits it

// Whether the same call returned the same result last time, which can happen millions of times.
bool is_duplicate(const Call& call) {
  static std::array<std::atomic<Word>, 61> last;
  const auto place = reinterpret_cast<Word>(call.name.data());
  // Out of memory (2), no kernel image (209) and unsupported PTX (222) are fatal unless the program
  // launches a kernel afterwards. So they are recorded again after each new launch.
  const bool is_fatal = call.result == 2 || call.result == 209 || call.result == 222;
  const Word mark = (is_fatal ? journal().gpu_launches << 10 : 0) + place * 31 +
                    static_cast<Word>(call.result) + (static_cast<Word>(::getpid()) << 32);
  return last[place % last.size()].exchange(mark) == mark;
}

bool note_failure(const Call& call, std::string_view targets = {}) {
  if (call.result == 0 || is_duplicate(call)) return false;
  const bool is_forked = cuda_process != 0 && cuda_process != ::getpid();
  note(is_forked ? EventKind::used_after_fork : EventKind::failed, call.name, targets, call.result);
  return true;
}

void note_log(std::string_view log) {
  for (int lines = 0; lines < 12 && !log.empty(); ++lines) {
    const std::size_t end = std::min(log.find('\n'), log.size());
    note(EventKind::log, {}, {log.data(), end});
    log.remove_prefix(std::min(end + 1, log.size()));
  }
}

void count_launch(bool is_on_gpu) {
  if ((is_on_gpu ? journal().gpu_launches : journal().other_launches)++ > 0 || !is_on_gpu) return;
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  journal().first_launch_ns = now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

void after_any(const Call& call) { note_failure(call); }

void after_init(const Call& call) {
  if (call.name == "cuInit" && cuda_process != 0 && call.result != 0) return after_any(call);
  if (call.name == "cuInit" && call.result == 0) cuda_process = ::getpid();
  if (is_duplicate(call)) return;
  note(EventKind::initialised, call.name, {}, call.result);
  note_variables();
}

// CUDA

void after_launch(const Call& call) { call.result == 0 ? count_launch(true) : after_any(call); }

// These queries fail routinely. A failure matters only in a child forked after CUDA was
// initialised.
void after_query(const Call& call) {
  constexpr int kNotInitialised = 3;
  if (call.result == kNotInitialised && cuda_process != 0) after_any(call);
}

void after_lookup(const Call& call) {
  static std::atomic<int> newest = 0;
  if (const auto version = static_cast<int>(call.arguments[2]); version / 1000 > newest / 1000)
    note(EventKind::wanted_version, {}, {}, newest = version);
  if (Word* function = call.pointer<Word>(1); call.result == 0 && *function != 0)
    *function = hooked(call.pointer<char>(0), *function);
}

void after_version(const Call& call) {
  if (call.result == 0 && !is_duplicate(call))
    note(EventKind::driver_version, {}, {}, *call.pointer<int>(0));
}

void after_retain(const Call& call) {
  static std::atomic<std::uint64_t> seen = 0;
  const auto ordinal = static_cast<int>(call.arguments[1]);
  const std::uint64_t bit = std::uint64_t{1} << (ordinal & 63);
  if (call.result != 0) return after_any(call);
  if ((seen.fetch_or(bit) & bit) == 0) note(EventKind::device, "cuda", {}, ordinal);
}

void note_load_failure(const Call& call, const void* image) {
  constexpr int kNoBinaryForGpu = 209;
  constexpr int kErrorLogBuffer = 5;
  std::array<char, 256> buffer{};
  if (!note_failure(call, call.result == kNoBinaryForGpu ? targets_of(image, buffer) : "") ||
      call.name != "cuModuleLoadDataEx")
    return;
  for (unsigned option = 0; option < static_cast<unsigned>(call.arguments[2]); ++option) {
    if (call.pointer<int>(3)[option] == kErrorLogBuffer &&
        call.pointer<char*>(4)[option] != nullptr)
      note_log(call.pointer<char*>(4)[option]);
  }
}

void after_module_load(const Call& call) {
  if (call.result != 0) note_load_failure(call, call.pointer<void>(1));
}

// CUDA loads a library's code lazily, so its image is inspected only if that load fails. Only the
// runtime's fatbin wrappers are remembered, because they stay valid as long as their library.
struct Image {
  std::atomic<Word> library, wrapper;
};
std::array<Image, 4093> images;

void after_library_load(const Call& call) {
  constexpr std::uint32_t kWrapper = 0x466243B1;
  if (call.result != 0) return after_module_load(call);
  Image& image = images[*call.pointer<Word>(0) % images.size()];
  image.library = 0;
  image.wrapper = *call.pointer<std::uint32_t>(1) == kWrapper ? call.arguments[1] : 0;
  image.library = *call.pointer<Word>(0);
}

void after_library_use(const Call& call) {
  if (call.result == 0) return;
  const Image& image = images[call.arguments[1] % images.size()];
  note_load_failure(call, image.library == call.arguments[1]
                              ? reinterpret_cast<const void*>(image.wrapper.load())
                              : nullptr);
}

// OpenCL

// Calls one of the clGet...Info functions, which all end in the same three parameters.
template <class Value, class... Subject>
void ask(void* function, Value& answer, Subject... subject) {
  if (function != nullptr)
    reinterpret_cast<int (*)(Subject..., std::size_t, void*, std::size_t*)>(function)(
        subject..., sizeof answer, &answer, nullptr);
}

void after_enqueue(const Call& call) {
  constexpr unsigned kQueueDevice = 0x1091;
  constexpr unsigned kDeviceType = 0x1000;
  constexpr unsigned kDeviceName = 0x102B;
  constexpr std::uint64_t kKinds = 2 | 4;  // CPU and GPU; a simulator claims both
  if (call.result != 0) return after_any(call);
  static std::atomic<void*> queue_info;
  static std::atomic<void*> device_info;
  if (device_info == nullptr) {
    queue_info = opencl_function("clGetCommandQueueInfo");
    device_info = opencl_function("clGetDeviceInfo");
  }
  Word device = 0;
  std::uint64_t type = 0;
  ask(queue_info, device, call.arguments[0], kQueueDevice);
  ask(device_info, type, device, kDeviceType);
  if (type == 0) return note_blind_spot(BlindSpot::unknown_device);
  const bool is_gpu = (type & kKinds) == 4;
  count_launch(is_gpu);

  static std::array<std::atomic<Word>, 61> seen;
  if (seen[device % seen.size()].exchange(device) == device) return;
  std::array<char, 256> name{};
  ask(device_info, name, device, kDeviceName);
  note(EventKind::device, "opencl", name.data(), is_gpu ? 1 : 0);
}

void after_build(const Call& call) {
  constexpr unsigned kProgramDevices = 0x1163;
  constexpr unsigned kBuildLog = 0x1183;
  static std::atomic_flag is_busy;
  if (!note_failure(call) || is_busy.test_and_set()) return;
  static std::array<char, 1 << 18> log;
  std::array<Word, 64> devices{};
  ask(opencl_function("clGetProgramInfo"), devices, call.arguments[0], kProgramDevices);
  log[0] = '\0';
  ask(opencl_function("clGetProgramBuildInfo"), log, call.arguments[0],
      call.arguments[2] != 0 ? *call.pointer<Word>(2) : devices[0], kBuildLog);
  note_log(log.data());
  is_busy.clear();
}

// The C library

void after_exec(const Call& /*call*/) { note(EventKind::not_executed); }

void after_spawn(const Call& call) {
  if (call.result == 0 && call.arguments[0] != 0)
    note(EventKind::executing, {}, call.pointer<char>(1), 0, *call.pointer<int>(0));
}

void after_fork(const Call& call) {
  static std::atomic_flag is_noted;
  if (call.result > 0 && cuda_process != 0 && !is_noted.test_and_set()) note(EventKind::forked);
}

// clang-format off
constexpr std::array<Hook, 49> kHooks = {{
    {"cuInit", after_init}, {"cuGetProcAddress", after_lookup}, {"cuDriverGetVersion", after_version},
    {"cuDeviceGetCount", after_any}, {"cuDevicePrimaryCtxRetain", after_retain},
    {"cuCtxCreate", after_any}, {"cuCtxSetCurrent", after_any}, {"cuCtxSynchronize", after_any},
    {"cuStreamSynchronize", after_any}, {"cuCtxGetCurrent", after_query}, {"cuCtxGetDevice", after_query},
    {"cuDeviceGet", after_query}, {"cuDeviceGetAttribute", after_query},
    {"cuDevicePrimaryCtxGetState", after_query},
    {"cuLaunch", after_launch}, {"cuLaunchGrid", after_launch}, {"cuLaunchGridAsync", after_launch},
    {"cuLaunchKernel", after_launch}, {"cuLaunchKernelEx", after_launch}, {"cuGraphLaunch", after_launch},
    {"cuLaunchCooperativeKernel", after_launch}, {"cuLaunchCooperativeKernelMultiDevice", after_launch},
    {"cuModuleLoad", after_any}, {"cuModuleLoadData", after_module_load},
    {"cuModuleLoadDataEx", after_module_load}, {"cuModuleLoadFatBinary", after_module_load},
    {"cuLibraryLoadData", after_library_load}, {"cuLibraryGetKernel", after_library_use},
    {"cuLibraryGetModule", after_library_use}, {"cuKernelGetFunction", after_any},
    {"cuLinkAddData", after_any},
    {"cuMemAlloc", after_any}, {"cuMemAllocAsync", after_any}, {"cuMemAllocManaged", after_any},
    {"cuMemAllocPitch", after_any}, {"cuMemCreate", after_any},
    {"clGetPlatformIDs", after_init}, {"clBuildProgram", after_build},
    {"clEnqueueNDRangeKernel", after_enqueue}, {"clEnqueueTask", after_enqueue},
    {"hipInit", after_init}, {"hipGetDeviceCount", after_init},
    {"execve", after_exec}, {"execv", after_exec}, {"execvp", after_exec}, {"execvpe", after_exec},
    {"posix_spawn", after_spawn}, {"posix_spawnp", after_spawn}, {"fork", after_fork}}};
// clang-format on

// One name can map to several functions: its versions, and the per-thread stream variants.
struct Slot {
  std::atomic<Word> function;
  std::atomic<const Hook*> hook;
};
std::array<Slot, 256> slots;

[[gnu::noinline]] int forward_call(const Slot& slot, const Arguments& given) {
  const Hook& hook = *slot.hook;
  if (hook.after == after_exec)
    note(EventKind::executing, {}, reinterpret_cast<const char*>(given[0]));
  const auto& [a, b, c, d, e, f, g, h, i, j, k, l] = given;
  const int result =
      reinterpret_cast<Function*>(slot.function.load())(a, b, c, d, e, f, g, h, i, j, k, l);
  hook.after({hook.name, given, result});
  return result;
}

template <std::size_t Index>
int trampoline(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j,
               Word k, Word l) {
  return forward_call(slots[Index], {a, b, c, d, e, f, g, h, i, j, k, l});
}

constexpr auto kTrampolines = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<Function*, sizeof...(Index)>{trampoline<Index>...};
}
(std::make_index_sequence<std::tuple_size_v<decltype(slots)>>());

const Hook* hook_for(std::string_view name) {
  if (name.starts_with("cu"))
    name = {name.data(), std::min(name.find('_'), name.size())};  // _v2, _ptsz
  const auto* const hook =
      std::find_if(kHooks.begin(), kHooks.end(), [&](const Hook& one) { return one.name == name; });
  return hook != kHooks.end() ? hook : nullptr;
}

bool is_hooked_by(std::string_view name, std::initializer_list<decltype(Hook::after)> handlers) {
  const Hook* const hook = hook_for(name);
  return hook != nullptr && std::count(handlers.begin(), handlers.end(), hook->after) > 0;
}

}  // namespace

bool leads_to_launch(std::string_view name) {
  return name.starts_with('c') && is_hooked_by(name, {after_launch, after_lookup, after_enqueue});
}

bool starts_program(std::string_view name) { return is_hooked_by(name, {after_exec, after_spawn}); }

std::uintptr_t hooked(std::string_view name, std::uintptr_t function) {
  const Hook* const hook = hook_for(name);
  if (hook == nullptr) return function;
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const auto own = reinterpret_cast<Word>(kTrampolines[index]);
    if (function == own) return own;
    if (Word held = 0;
        !slots[index].function.compare_exchange_strong(held, function) && held != function)
      continue;
    slots[index].hook = hook;
    return own;
  }
  return function;
}

}  // namespace gpucheck::program::observer
// NOLINTEND(performance-no-int-to-ptr)
