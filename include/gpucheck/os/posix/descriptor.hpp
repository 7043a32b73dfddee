#pragma once

#include <cerrno>
#include <chrono>
#include <optional>
#include <span>
#include <string_view>
#include <system_error>
#include <utility>

namespace gpucheck::os {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

[[noreturn]] inline void throw_last_error(const char* action) {
  throw std::system_error(errno, std::generic_category(), action);
}

/// Throws std::system_error unless every byte was written.
void write_all(int descriptor, std::string_view bytes);

/// Reads once. Gives 0 at the end of the stream, and nothing if a non-blocking one has no data.
std::optional<std::size_t> read_some(int descriptor, std::span<char> buffer);

/// Sleeps until one of the descriptors can be read, a signal arrives or the time is up.
/// Negative numbers are ignored. True if one can be read.
bool wait_for_input(std::span<const int> descriptors, std::chrono::milliseconds limit);

}  // namespace gpucheck::os
