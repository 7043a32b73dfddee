#include "gpucheck/os/foreground.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <system_error>
#include <thread>

#include "gpucheck/os/files.hpp"
#include "gpucheck/os/signals.hpp"
#include "gpucheck/os/system.hpp"

namespace gpucheck::os {
namespace {

constexpr std::array kRelayed = {SIGINT, SIGTERM, SIGQUIT, SIGHUP};

std::atomic<pid_t> relay_target = 0;

extern "C" void relay_signal(int signal, siginfo_t* origin, void* /*context*/) {
  if (origin->si_code != SI_KERNEL && relay_target > 0) ::kill(relay_target, signal);
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
}

}  // namespace

Foreground::Foreground(std::vector<std::string> arguments) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // orphans stay below this process, and so in the tree
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  // What gpucheck ignores for its own sake must not be ignored by the command.
  sigset_t defaults{};
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGPIPE);
  sigaddset(&defaults, SIGXFSZ);
  posix_spawnattr_t attributes{};
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &defaults);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  const int error =
      ::posix_spawnp(&id_, pointers[0], nullptr, &attributes, pointers.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());

  relay_target = id_;
  struct sigaction action {};
  action.sa_sigaction = relay_signal;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : kRelayed) ::sigaction(signal, &action, nullptr);
}

Foreground::~Foreground() {
  for (const int signal : {SIGTERM, SIGKILL}) {
    if (status_) break;
    ::kill(id_, signal);
    wait(std::chrono::milliseconds(400));
  }
  relay_target = 0;
  catch_stop_signals();
}

std::optional<ExitStatus> Foreground::wait(std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!status_) {
    int status = 0;
    rusage usage{};
    // The command, or else an orphan of this process group; workers have groups of their own.
    pid_t ended = ::wait4(id_, &status, WNOHANG, &usage);
    if (ended <= 0) ended = ::wait4(0, &status, WNOHANG, &usage);
    if (ended > 0)
      cpu_time_ +=
          std::chrono::duration<double>(seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    if (ended == id_) {
      relay_target = 0;
      status_ =
          WIFEXITED(status) ? ExitStatus{WEXITSTATUS(status), 0} : ExitStatus{0, WTERMSIG(status)};
    } else if (ended <= 0) {
      if (std::chrono::steady_clock::now() >= deadline) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  return status_;
}

bool Foreground::is_descendant(int pid) {
  constexpr int kDeeperThanAnyTree = 256;
  std::string ancestor = std::to_string(pid);
  for (int depth = 0; depth < kDeeperThanAnyTree; ++depth) {
    const auto parent =
        field_of(read_if_possible("/proc/" + ancestor + "/status").value_or(""), "PPid", ':');
    if (!parent) return false;
    if (parent == std::to_string(::getpid())) return true;
    ancestor = *parent;
  }
  return false;
}

}  // namespace gpucheck::os
