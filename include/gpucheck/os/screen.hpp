#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string_view>

struct termios;

namespace gpucheck::os {

/// The terminal on stdout, taken over for a live view and given back as it was.
class Screen {
 public:
  struct Size {
    std::size_t columns = 80;
    std::size_t rows = 24;

    bool operator==(const Size&) const = default;
  };

  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  static Size size();

  /// Replaces what is shown. Throws std::system_error.
  static void draw(std::string_view lines);

  /// Sleeps for at most `limit`. True if the user pressed q.
  [[nodiscard]] bool wait_for_quit(std::chrono::milliseconds limit) const;

 private:
  std::unique_ptr<termios> saved_;  // null if the keyboard is not ours
};

}  // namespace gpucheck::os
