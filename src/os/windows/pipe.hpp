#pragma once

#include <span>

#include "win32.hpp"

namespace gpucheck::os {

/// This process's end of a pipe to or from a child. No call blocks.
class Pipe {
 public:
  enum class Direction { from_child, to_child };

  explicit Pipe(Direction direction);
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe();

  /// The end that the child inherits. Close it in this process once the child has started.
  Handle far_end;

  /// Gives 0 once the child has hung up, and nothing if there is no data yet.
  std::optional<std::size_t> read(std::span<char> buffer);
  /// Signalled while read() has something to give.
  [[nodiscard]] HANDLE readable() const { return done_.get(); }
  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// Returns the number of bytes accepted.
  std::size_t write(std::string_view bytes);

 private:
  void begin_read();
  void note_start(BOOL has_succeeded);
  /// The size of the pending transfer, once it has completed.
  std::optional<DWORD> finish();

  Handle pipe_, done_;
  OVERLAPPED transfer_{};
  std::string buffer_;  // owned by Windows while a transfer is pending
  std::string_view unread_;
  bool is_pending_ = false, has_ended_ = false;
};

}  // namespace gpucheck::os
