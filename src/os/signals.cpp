#include "gpucheck/os/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <map>

namespace gpucheck::os {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<long> first_signal_ms = 0;

extern "C" void note_signal(int signal) {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  const long now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  if (first_signal == 0) {
    first_signal_ms = now_ms;
    first_signal = signal;
  } else if (now_ms - first_signal_ms > 1000) {  // timeout(1), for one, signals twice at once
    ::_exit(128 + signal);
  }
}

std::map<int, bool>& inherited_as_ignored() {
  static std::map<int, bool> signals;
  return signals;
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  struct sigaction before {};
  ::sigaction(signal, &action, &before);
  inherited_as_ignored().try_emplace(signal, before.sa_handler == SIG_IGN);
}

}  // namespace

void catch_stop_signals() {
  handle(SIGINT, note_signal);
  handle(SIGTERM, note_signal);
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);
  handle(SIGCHLD, SIG_DFL);  // if inherited as ignored, no worker's exit status could be read
}

void also_stop_on(int signal) { handle(signal, note_signal); }

bool was_ignored(int signal) {
  const auto found = inherited_as_ignored().find(signal);
  if (found != inherited_as_ignored().end()) return found->second;
  struct sigaction now {};
  return ::sigaction(signal, nullptr, &now) == 0 && now.sa_handler == SIG_IGN;
}

std::optional<int> stop_signal() {
  const int signal = first_signal;
  return signal != 0 ? std::optional(signal) : std::nullopt;
}

}  // namespace gpucheck::os
