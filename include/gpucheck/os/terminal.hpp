#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

namespace gpucheck::os {

enum class StandardStream { input, output, error };

/// Reopens any closed standard stream read-only, so that a file or pipe opened later cannot take
/// its descriptor and receive the output.
void reserve_standard_streams();

/// Throws std::system_error unless every byte was written.
void write(StandardStream stream, std::string_view bytes);

bool is_terminal(StandardStream stream);

/// Nothing if the stream is not a terminal, or is a dumb one.
std::optional<std::size_t> terminal_columns(StandardStream stream);

/// Switches the terminal on stdout to a full-screen live view, and restores it on destruction.
class Screen {
 public:
  struct Size {
    std::size_t columns = 80;
    std::size_t rows = 24;

    bool operator==(const Size&) const = default;
  };

  Screen();

  ~Screen();

  static Size size();

  /// Replaces what is shown. Throws std::system_error.
  static void draw(std::string_view lines);

  /// Sleeps for at most `limit`. True if the user pressed q.
  [[nodiscard]] bool wait_for_quit(std::chrono::milliseconds limit) const;

 private:
  struct Settings;
  std::unique_ptr<Settings> saved_;  // null unless stdin is our foreground terminal
};

}  // namespace gpucheck::os
