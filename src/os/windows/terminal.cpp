#include "gpucheck/os/terminal.hpp"

#include <array>
#include <atomic>
#include <cstdlib>

#include "../screen.hpp"
#include "gpucheck/os/desktop.hpp"
#include "gpucheck/os/process.hpp"
#include "win32.hpp"

namespace gpucheck::os {
namespace {

constexpr std::array kStandardHandles = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};

std::atomic<bool> has_screen = false;
// The streams on which gpucheck enabled escape sequences. The console mode outlives the process.
std::array<std::atomic<bool>, kStandardHandles.size()> has_changed_mode{};

HANDLE handle_of(StandardStream stream) {
  return ::GetStdHandle(kStandardHandles.at(static_cast<std::size_t>(stream)));
}

std::optional<DWORD> mode_of(StandardStream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode) != 0 ? std::optional(mode) : std::nullopt;
}

// Fails on the legacy console.
bool enable_escape_sequences(StandardStream stream) {
  const auto mode = mode_of(stream);
  if (!mode) return false;
  constexpr DWORD kNeeded = ENABLE_VIRTUAL_TERMINAL_PROCESSING | ENABLE_PROCESSED_OUTPUT;
  if ((*mode & kNeeded) == kNeeded) return true;
  if (::SetConsoleMode(handle_of(stream), *mode | kNeeded) == 0) return false;
  has_changed_mode.at(static_cast<std::size_t>(stream)) = true;
  [[maybe_unused]] static const int registered = std::atexit(restore_console);
  return true;
}

std::optional<Screen::Size> window_of(StandardStream stream) {
  CONSOLE_SCREEN_BUFFER_INFO info{};
  if (::GetConsoleScreenBufferInfo(handle_of(stream), &info) == 0) return std::nullopt;
  return Screen::Size{static_cast<std::size_t>(info.srWindow.Right - info.srWindow.Left + 1),
                      static_cast<std::size_t>(info.srWindow.Bottom - info.srWindow.Top + 1)};
}

// Writes an escape sequence, ignoring errors.
void control(std::string_view sequence) {
  DWORD written = 0;
  ::WriteFile(handle_of(StandardStream::output), sequence.data(),
              static_cast<DWORD>(sequence.size()), &written, nullptr);
}

// The next key that goes down within `limit`, unless an interrupt comes first.
std::optional<KEY_EVENT_RECORD> next_key(std::chrono::milliseconds limit) {
  const std::array handles = {interrupt_event(), handle_of(StandardStream::input)};
  const DWORD count = is_terminal(StandardStream::input) ? 2 : 1;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (::WaitForMultipleObjects(count, handles.data(), FALSE, milliseconds_of(limit)) ==
         WAIT_OBJECT_0 + 1) {
    INPUT_RECORD input{};
    DWORD taken = 0;
    if (::ReadConsoleInputW(handles[1], &input, 1, &taken) == 0) break;
    if (input.EventType == KEY_EVENT && input.Event.KeyEvent.bKeyDown != 0)
      return input.Event.KeyEvent;
    limit =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  }
  return std::nullopt;
}

}  // namespace

void reserve_standard_streams() {}  // a stream that is closed has no handle for a file to inherit

void write(StandardStream stream, std::string_view bytes) {
  if (!is_terminal(stream)) return write_all(handle_of(stream), bytes);
  const std::wstring text = wide(bytes);  // whatever the console's code page
  for (std::wstring_view rest = text; !rest.empty();) {
    DWORD written = 0;
    if (::WriteConsoleW(handle_of(stream), rest.data(), static_cast<DWORD>(rest.size()), &written,
                        nullptr) == 0)
      throw_last_error("WriteConsole");
    rest.remove_prefix(written);
  }
}

bool is_terminal(StandardStream stream) { return mode_of(stream).has_value(); }

std::optional<std::size_t> terminal_columns(StandardStream stream) {
  if (environment_variable("TERM") == "dumb" || !enable_escape_sequences(stream))
    return std::nullopt;
  return window_of(stream).value_or(Screen::Size()).columns;
}

// The console gives single keys without a change of mode.
struct Screen::Settings {};

Screen::Screen() {
  has_screen = true;
  control(kEnterScreen);
}

Screen::~Screen() {
  ::FlushConsoleInputBuffer(handle_of(StandardStream::input));
  if (has_screen.exchange(false)) control(kLeaveScreen);
}

void restore_console() {
  if (has_screen.exchange(false)) control(kLeaveScreen);
  for (const StandardStream stream : {StandardStream::output, StandardStream::error}) {
    const auto mode = mode_of(stream);
    if (mode && has_changed_mode.at(static_cast<std::size_t>(stream)).exchange(false))
      ::SetConsoleMode(handle_of(stream), *mode & ~ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

Screen::Size Screen::size() { return window_of(StandardStream::output).value_or(Size()); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): Linux's needs the object
bool Screen::wait_for_quit(std::chrono::milliseconds limit) const {
  const auto key = next_key(limit);
  return key && (key->uChar.UnicodeChar == L'q' || key->uChar.UnicodeChar == L'Q');
}

void wait_for_key() {
  ::FlushConsoleInputBuffer(handle_of(StandardStream::input));
  while (!is_window_closing() && is_terminal(StandardStream::input)) {
    // Ignore Ctrl, Shift and Alt, which are used to copy the text or take a screenshot.
    const auto key = next_key(std::chrono::seconds(1));
    if (key && key->uChar.UnicodeChar != 0) return;
  }
}

}  // namespace gpucheck::os
