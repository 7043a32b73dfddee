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
#include <thread>

#include "../posix/spawn.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "gpucheck/os/posix/descriptor.hpp"

namespace gpucheck::os {
namespace {

constexpr int kChannelDescriptor = 3;

// Runs between fork and exec, where only async-signal-safe calls are allowed.
[[noreturn]] void exec_child(const char* program, char** arguments, char** environment,
                             pid_t parent, int channel, int output) {
  constexpr int kCannotRun = 127;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(kCannotRun);
  ::setpgid(0, 0);  // Ctrl-C reaches the parent alone, which then reports what had finished
  const rlimit no_core{0, 0};  // dumping a driver's address space takes longer than any deadline
  ::setrlimit(RLIMIT_CORE, &no_core);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::dup2(channel, kChannelDescriptor);
  ::fcntl(kChannelDescriptor, F_SETFD, 0);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::execve(program, arguments, environment);
  ::_exit(kCannotRun);
}

}  // namespace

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

std::optional<std::string> environment_variable(const std::string& name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the environment is never written
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  for (const std::filesystem::path folder : split(environment_variable("PATH").value_or(""), ":")) {
    if (std::error_code error; is_regular_file(folder / name, error)) return folder / name;
  }
  return std::nullopt;
}

std::filesystem::path own_executable() {
  constexpr const char* kSelf = "/proc/self/exe";
  if (::access(kSelf, X_OK) == 0) return kSelf;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the interface of getauxval
  return reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

struct Child::State {
  pid_t id = -1;
  Descriptor channel, output;
};

Child::Child(const Command& command) : state_(std::make_unique<State>()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_last_error("socketpair");
  }
  state_->channel = Descriptor(ends[0]);
  const Descriptor far_channel(ends[1]);
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_last_error("pipe");
  state_->output = Descriptor(ends[0]);
  const Descriptor far_output(ends[1]);
  ::fcntl(state_->channel.number(), F_SETFL, O_NONBLOCK);
  ::fcntl(state_->output.number(), F_SETFL, O_NONBLOCK);

  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = changed_environment(command.environment);
  std::vector<char*> argument_pointers = pointers_to(arguments);
  std::vector<char*> environment_pointers = pointers_to(environment);
  const pid_t parent = ::getpid();
  state_->id = ::fork();
  if (state_->id < 0) throw_last_error("fork");
  if (state_->id == 0) {
    exec_child(command.program.c_str(), argument_pointers.data(), environment_pointers.data(),
               parent, far_channel.number(), far_output.number());
  }
  ::setpgid(state_->id,
            state_->id);  // as the child does, so that kill() works whichever runs first
  replace_worker_group(0, state_->id);
}

Child::~Child() {
  replace_worker_group(state_->id, 0);
  kill();
  // A process stuck in a kernel driver cannot be killed, and must not block gpucheck.
  if (wait(std::chrono::milliseconds(400))) ::waitpid(state_->id, nullptr, 0);
}

std::size_t Child::send(std::string_view bytes) const {
  return std::max<ssize_t>(
      ::send(state_->channel.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL), 0);
}

std::optional<std::size_t> Child::receive(std::span<char> buffer) const {
  return read_some(state_->channel.number(), buffer);
}

std::size_t Child::read_output(std::span<char> buffer) const {
  const auto count = state_->output.is_open() ? read_some(state_->output.number(), buffer) : 0;
  if (count == 0U) state_->output = {};  // close it, or its EOF would wake every wait
  return count.value_or(0);
}

void Child::wait_for_any(std::span<const Child* const> children, std::chrono::milliseconds limit) {
  std::vector<int> descriptors;
  for (const Child* child : children)
    descriptors.insert(descriptors.end(),
                       {child->state_->channel.number(), child->state_->output.number()});
  wait_for_input(descriptors, limit);
}

std::optional<ExitStatus> Child::wait(std::chrono::milliseconds limit) const {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (;;) {
    // Left unreaped until the destructor, so that the id cannot pass to another process.
    siginfo_t info{};
    if (::waitid(P_PID, state_->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return std::nullopt;
    if (info.si_pid != 0)
      return info.si_code == CLD_EXITED ? ExitStatus{info.si_status} : killed_by(info.si_status);
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::uint64_t Child::page_faults() const {
  const std::string stat = read_if_possible(fmt::format("/proc/{}/stat", state_->id)).value_or("");
  const auto fields = split(stat.substr(stat.rfind(')') + 1), " ");  // after the name
  constexpr std::size_t kMinor = 7;
  constexpr std::size_t kMajor = 9;
  return fields.size() > kMajor ? std::stoull(fields[kMinor]) + std::stoull(fields[kMajor]) : 0;
}

void Child::kill() const {
  ::kill(-state_->id, SIGKILL);
  ::kill(state_->id, SIGKILL);  // in case it left its group
}

void initialise_child() {
  ::prctl(PR_SET_NAME, kChildName);
  ::fcntl(kChannelDescriptor, F_SETFD, FD_CLOEXEC);
  // What a driver prints just before it crashes is evidence.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IONBF, 0));
}

void send_to_parent(std::string_view bytes) { write_all(kChannelDescriptor, bytes); }

std::size_t receive_from_parent(std::span<char> buffer) {
  return read_some(kChannelDescriptor, buffer).value_or(0);
}

}  // namespace gpucheck::os
