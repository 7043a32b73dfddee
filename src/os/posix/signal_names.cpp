#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <map>

#include "spawn.hpp"

namespace gpucheck::os {

// The C library has sigabbrev_np() only since glibc 2.32. These are the signals that can end a
// process.
ExitStatus killed_by(int signal) {
  static const std::map<int, const char*> names = {
      {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"},     {SIGILL, "SIGILL"},
      {SIGTRAP, "SIGTRAP"}, {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},       {SIGFPE, "SIGFPE"},
      {SIGKILL, "SIGKILL"}, {SIGUSR1, "SIGUSR1"}, {SIGSEGV, "SIGSEGV"},     {SIGUSR2, "SIGUSR2"},
      {SIGPIPE, "SIGPIPE"}, {SIGALRM, "SIGALRM"}, {SIGTERM, "SIGTERM"},     {SIGXCPU, "SIGXCPU"},
      {SIGXFSZ, "SIGXFSZ"}, {SIGPROF, "SIGPROF"}, {SIGVTALRM, "SIGVTALRM"}, {SIGPOLL, "SIGPOLL"},
      {SIGSYS, "SIGSYS"}};
  const auto name = names.find(signal);
  if (name == names.end()) return {128 + signal, fmt::format("signal {}", signal)};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the text of a known signal is a constant
  return {128 + signal, fmt::format("{} ({})", name->second, ::strsignal(signal))};
}

}  // namespace gpucheck::os
