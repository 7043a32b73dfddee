#include "gpucheck/os/process.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <sstream>

#include "pipe.hpp"
#include "spawn.hpp"

#include <psapi.h>

namespace gpucheck::os {
namespace {

// Holds the numbers of the two handles that a worker inherits.
constexpr const char* kChannelVariable = "GPUCHECK_CHANNEL";

HANDLE from_parent = nullptr;
HANDLE to_parent = nullptr;

// Terminates immediately, so that no debugger, error reporting or driver handler delays the
// parent's detection of the crash.
LONG WINAPI end_with_exception(EXCEPTION_POINTERS* exception) {
  ::TerminateProcess(::GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
  return EXCEPTION_EXECUTE_HANDLER;
}

}  // namespace

std::filesystem::path own_executable() {
  std::wstring path(32768, L'\0');
  path.resize(::GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

struct Child::State {
  Pipe requests{Pipe::Direction::to_child};
  Pipe replies{Pipe::Direction::from_child};
  Pipe output{Pipe::Direction::from_child};
  Job job{JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
  Handle process;
};

Child::Child(const Command& command) : state_(std::make_unique<State>()) {
  const Handle requests = std::move(state_->requests.far_end);
  const Handle replies = std::move(state_->replies.far_end);
  const Handle output = std::move(state_->output.far_end);
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  const Handle nothing = own(::CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                           &inherited, OPEN_EXISTING, 0, nullptr));
  if (!nothing) throw_last_error("CreateFile");
  Command told = command;
  told.environment[kChannelVariable] =
      fmt::format("{} {}", HandleToULong(requests.get()), HandleToULong(replies.get()));
  // Detached from this console, the child is not affected by Ctrl-C or by the window closing. Other
  // programs get a hidden console, or each tool that they start would open a window.
  const DWORD console = command.program == own_executable() ? DETACHED_PROCESS : CREATE_NO_WINDOW;
  state_->process = state_->job.start(told, console,
                                      {nothing.get(), output.get(), requests.get(), replies.get()});
}

Child::~Child() {
  kill();
  // A process stuck in a kernel driver cannot be killed, and must not block gpucheck.
  static_cast<void>(wait(std::chrono::milliseconds(400)));
}

std::size_t Child::send(std::string_view bytes) const { return state_->requests.write(bytes); }

std::optional<std::size_t> Child::receive(std::span<char> buffer) const {
  return state_->replies.read(buffer);
}

std::size_t Child::read_output(std::span<char> buffer) const {
  return state_->output.read(buffer).value_or(0);
}

void Child::wait_for_any(std::span<const Child* const> children, std::chrono::milliseconds limit) {
  std::vector<HANDLE> events = {interrupt_event()};
  for (const Child* child : children) {
    events.push_back(child->state_->replies.readable());
    if (!child->state_->output.has_ended()) events.push_back(child->state_->output.readable());
  }
  if (events.size() > MAXIMUM_WAIT_OBJECTS) {
    events.resize(MAXIMUM_WAIT_OBJECTS);
    limit = std::min(limit, std::chrono::milliseconds(1));
  }
  ::WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(), FALSE,
                           milliseconds_of(limit));
}

std::optional<ExitStatus> Child::wait(std::chrono::milliseconds limit) const {
  return exit_status_of(state_->process.get(), limit);
}

std::uint64_t Child::page_faults() const {
  PROCESS_MEMORY_COUNTERS counters{};
  ::GetProcessMemoryInfo(state_->process.get(), &counters, sizeof counters);
  return counters.PageFaultCount;
}

void Child::kill() const { state_->job.kill(EXIT_FAILURE); }

void initialise_child() {
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  ::SetUnhandledExceptionFilter(end_with_exception);
  // Drivers load further DLLs by name, which must not come from the folder that the user is in.
  ::SetDllDirectoryW(L"");
  std::istringstream numbers(environment_variable(kChannelVariable).value_or(""));
  for (HANDLE* handle : {&from_parent, &to_parent}) {
    ULONG number = 0;
    numbers >> number;
    *handle = ULongToHandle(number);  // NOLINT(performance-no-int-to-ptr): a handle is a number
    ::SetHandleInformation(*handle, HANDLE_FLAG_INHERIT, 0);
  }
  // What a driver prints just before it crashes is evidence.
  for (std::FILE* stream : {stdout, stderr})
    static_cast<void>(std::setvbuf(stream, nullptr, _IONBF, 0));
}

void send_to_parent(std::string_view bytes) { write_all(to_parent, bytes); }

std::size_t receive_from_parent(std::span<char> buffer) {
  DWORD count = 0;
  if (::ReadFile(from_parent, buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr) ==
          0 &&
      ::GetLastError() != ERROR_BROKEN_PIPE)
    throw_last_error("ReadFile");
  return count;
}

}  // namespace gpucheck::os
