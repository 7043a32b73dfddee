#include "gpucheck/os/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "last_error.hpp"
#include "pointers.hpp"

namespace gpucheck::os {
namespace {

std::vector<std::string> changed_environment(const EnvironmentChanges& changes) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : environment()) {
    if (!changes.contains(name)) entries.push_back(name + '=' + value);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + '=' + *value);
  }
  return entries;
}

// Runs between fork and exec, where only async-signal-safe calls are allowed.
[[noreturn]] void become(const char* program, char** arguments, char** environment, pid_t parent,
                         int channel, int output) {
  constexpr int kCannotRun = 127;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(kCannotRun);
  ::setpgid(0, 0);  // Ctrl-C reaches the parent alone, which then reports what had finished
  const rlimit no_core{0, 0};  // dumping a driver's address space takes longer than any deadline
  ::setrlimit(RLIMIT_CORE, &no_core);
  ::dup2(output, kStandardOutput);
  ::dup2(output, kStandardError);
  ::dup2(channel, kChannelDescriptor);
  ::fcntl(kChannelDescriptor, F_SETFD, 0);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::execve(program, arguments, environment);
  ::_exit(kCannotRun);
}

}  // namespace

Environment environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

std::string value_of(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found != environment.end() ? found->second : std::string();
}

std::optional<std::string> environment_variable(const std::string& name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the environment is never written
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::filesystem::path own_executable() {
  constexpr const char* kSelf = "/proc/self/exe";
  if (::access(kSelf, X_OK) == 0) return kSelf;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the interface of getauxval
  return reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
}

std::string describe_signal(int signal) {
  const char* name = ::sigabbrev_np(signal);
  if (name == nullptr) return fmt::format("signal {}", signal);
  return fmt::format("SIG{} ({})", name, ::sigdescr_np(signal));
}

Child::Child(const Command& command) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_last_error("socketpair");
  }
  channel_ = Descriptor(ends[0]);
  const Descriptor far_channel(ends[1]);
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_last_error("pipe");
  output_ = Descriptor(ends[0]);
  const Descriptor far_output(ends[1]);
  ::fcntl(channel(), F_SETFL, O_NONBLOCK);
  ::fcntl(output(), F_SETFL, O_NONBLOCK);

  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = changed_environment(command.environment);
  std::vector<char*> argument_pointers = pointers_to(arguments);
  std::vector<char*> environment_pointers = pointers_to(environment);
  const pid_t parent = ::getpid();
  id_ = ::fork();
  if (id_ < 0) throw_last_error("fork");
  if (id_ == 0) {
    become(command.program.c_str(), argument_pointers.data(), environment_pointers.data(), parent,
           far_channel.number(), far_output.number());
  }
  ::setpgid(id_, id_);  // as the child does, so that kill() works whichever runs first
}

Child::~Child() {
  kill();
  // A process stuck inside a kernel driver cannot be killed, and must not hold gpucheck too.
  if (wait(std::chrono::milliseconds(400))) ::waitpid(id_, nullptr, 0);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it waits for a change of state
std::optional<ExitStatus> Child::wait(std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (;;) {
    // Left unreaped until the destructor, so that the id cannot pass to another process.
    siginfo_t info{};
    if (::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return std::nullopt;
    if (info.si_pid != 0) {
      return info.si_code == CLD_EXITED ? ExitStatus{info.si_status, 0}
                                        : ExitStatus{0, info.si_status};
    }
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Child::kill() const {
  ::kill(-id_, SIGKILL);
  ::kill(id_, SIGKILL);  // in case it left its group
}

void settle_as_child() {
  ::prctl(PR_SET_NAME, kChildName);
  ::fcntl(kChannelDescriptor, F_SETFD, FD_CLOEXEC);
  // What a driver prints just before it crashes is evidence.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IONBF, 0));
}

}  // namespace gpucheck::os
