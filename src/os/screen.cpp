#include "gpucheck/os/screen.hpp"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>

#include "gpucheck/os/descriptor.hpp"
#include "gpucheck/os/signals.hpp"

namespace gpucheck::os {
namespace {

// For sequences whose failure leaves nothing to be done.
void control(std::string_view sequence) {
  [[maybe_unused]] const ssize_t written =
      ::write(kStandardOutput, sequence.data(), sequence.size());
}

}  // namespace

Screen::Screen() {
  for (const int signal : {SIGHUP, SIGQUIT}) also_stop_on(signal);
  termios settings{};
  if (::tcgetpgrp(STDIN_FILENO) == ::getpgrp() && ::tcgetattr(STDIN_FILENO, &settings) == 0) {
    saved_ = std::make_unique<termios>(settings);
    settings.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    // Suspending or quitting by key would leave the terminal in this state.
    settings.c_cc[VSUSP] = _POSIX_VDISABLE;
    settings.c_cc[VQUIT] = _POSIX_VDISABLE;
    settings.c_cc[VMIN] = 0;
    settings.c_cc[VTIME] = 0;
    ::tcsetattr(STDIN_FILENO, TCSANOW, &settings);
  }
  control("\x1b[?1049h\x1b[?25l\x1b[?7l");  // second screen, no cursor, no wrapping
}

Screen::~Screen() {
  control("\x1b[?7h\x1b[?25h\x1b[?1049l");
  if (saved_) ::tcsetattr(STDIN_FILENO, TCSAFLUSH, saved_.get());
}

Screen::Size Screen::size() {
  winsize size{};
  const bool known =
      ::ioctl(kStandardOutput, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0;
  return known ? Size{size.ws_col, size.ws_row} : Size{};
}

void Screen::draw(std::string_view lines) {
  // Overwriting in place does not flicker, as clearing first would.
  std::string frame = "\x1b[H";
  for (const char byte : lines)
    frame += byte == '\n' ? std::string("\x1b[K\n") : std::string(1, byte);
  write_all(kStandardOutput, frame + "\x1b[J");
}

bool Screen::wait_for_quit(std::chrono::milliseconds limit) const {
  wait_for_input(std::array{saved_ ? STDIN_FILENO : -1}, limit);
  std::array<char, 64> keys{};
  const ssize_t count = saved_ ? ::read(STDIN_FILENO, keys.data(), keys.size()) : 0;
  return count > 0 &&
         std::string_view(keys.data(), count).find_first_of("qQ") != std::string_view::npos;
}

}  // namespace gpucheck::os
