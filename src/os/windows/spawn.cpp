#include "spawn.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "gpucheck/os/windows/system.hpp"

namespace gpucheck::os {
namespace {

class AttributeList {
 public:
  AttributeList() {
    constexpr DWORD kMaxAttributes = 2;
    SIZE_T bytes = 0;
    ::InitializeProcThreadAttributeList(nullptr, kMaxAttributes, 0, &bytes);
    memory_.resize(bytes);
    if (::InitializeProcThreadAttributeList(get(), kMaxAttributes, 0, &bytes) == 0)
      throw_last_error("InitializeProcThreadAttributeList");
  }
  AttributeList(const AttributeList&) = delete;
  AttributeList& operator=(const AttributeList&) = delete;
  ~AttributeList() { ::DeleteProcThreadAttributeList(get()); }

  LPPROC_THREAD_ATTRIBUTE_LIST get() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(memory_.data());
  }

  /// The handles must outlive the list.
  void add(DWORD_PTR attribute, std::vector<HANDLE>& handles) {
    if (::UpdateProcThreadAttribute(get(), 0, attribute, handles.data(),
                                    handles.size() * sizeof(HANDLE), nullptr, nullptr) == 0)
      throw_last_error("UpdateProcThreadAttribute");
  }

 private:
  std::vector<char> memory_;
};

// A process that crashes has the exception's code as its exit code.
std::optional<std::string> crash_named_by(DWORD code) {
  static const std::map<DWORD, const char*> names = {{0x80000003, "breakpoint"},
                                                     {0xC0000005, "access violation"},
                                                     {0xC0000006, "in-page error"},
                                                     {0xC000001D, "illegal instruction"},
                                                     {0xC000007B, "invalid image"},
                                                     {0xC0000094, "division by zero"},
                                                     {0xC00000FD, "stack overflow"},
                                                     {0xC0000135, "DLL not found"},
                                                     {0xC0000139, "entry point not found"},
                                                     {0xC0000142, "DLL failed to start"},
                                                     {0xC0000374, "heap corruption"},
                                                     {0xC0000409, "fail fast"},
                                                     {0xE06D7363, "C++ exception"}};
  if (names.contains(code)) return fmt::format("0x{:08X} ({})", code, names.at(code));
  if (code >> 28 == 0xC) return fmt::format("0x{:08X}", code);  // an NTSTATUS that is an error
  return std::nullopt;
}

}  // namespace

Job::Job(DWORD limits) : job_(::CreateJobObjectW(nullptr, nullptr)) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION settings{};
  settings.BasicLimitInformation.LimitFlags = limits;
  if (!job_ || ::SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &settings,
                                         sizeof settings) == 0)
    throw_last_error("CreateJobObject");
}

void Job::tolerate_breakaway() { inner_ = Job(JOB_OBJECT_LIMIT_BREAKAWAY_OK).job_; }

Handle Job::start(const Command& command, DWORD flags, std::vector<HANDLE> streams) const {
  constexpr DWORD_PTR kJobList = 0x2000D;  // PROC_THREAD_ATTRIBUTE_JOB_LIST
  std::vector<HANDLE> jobs = {job_.get()};
  if (inner_) jobs.push_back(inner_.get());
  AttributeList attributes;
  attributes.add(kJobList, jobs);
  STARTUPINFOEXW startup{{sizeof startup}, attributes.get()};
  if (!streams.empty()) {
    attributes.add(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams);
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = streams.at(0);
    startup.StartupInfo.hStdOutput = startup.StartupInfo.hStdError = streams.at(1);
  }
  const std::filesystem::path program =
      is_batch_file(command.program) ? system_directory() / "cmd.exe" : command.program;
  std::wstring line = command_line_of(command);
  std::wstring variables = environment_block(command.environment);
  PROCESS_INFORMATION started{};
  if (::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                       flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                       variables.data(), nullptr, &startup.StartupInfo, &started) == 0)
    throw_last_error("CreateProcess");
  ::CloseHandle(started.hThread);
  return Handle(started.hProcess);
}

std::vector<int> Job::living() const {
  // JOBOBJECT_BASIC_PROCESS_ID_LIST, with room.
  struct {
    DWORD assigned, listed;
    std::array<ULONG_PTR, 4096> ids;
  } list{};
  ::QueryInformationJobObject(job_.get(), JobObjectBasicProcessIdList, &list, sizeof list, nullptr);
  std::vector<int> ids;
  for (const ULONG_PTR id : std::span(list.ids).first(list.listed))
    ids.push_back(static_cast<int>(id));
  return ids;
}

std::chrono::duration<double> Job::cpu_time() const {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION used{};
  ::QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &used, sizeof used,
                              nullptr);
  return std::chrono::nanoseconds(100 *
                                  (used.TotalUserTime.QuadPart + used.TotalKernelTime.QuadPart));
}

void Job::kill(UINT exit_code) const { ::TerminateJobObject(job_.get(), exit_code); }

std::optional<ExitStatus> exit_status_of(HANDLE process, std::chrono::milliseconds limit) {
  DWORD code = 0;
  if (::WaitForSingleObject(process, milliseconds_of(limit)) != WAIT_OBJECT_0 ||
      ::GetExitCodeProcess(process, &code) == 0)
    return std::nullopt;
  return ExitStatus{static_cast<int>(code), crash_named_by(code)};
}

}  // namespace gpucheck::os
