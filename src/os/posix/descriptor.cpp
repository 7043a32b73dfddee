#include "gpucheck/os/posix/descriptor.hpp"

#include <poll.h>
#include <unistd.h>

#include <vector>

namespace gpucheck::os {

Descriptor::~Descriptor() {
  if (is_open()) ::close(number_);
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd request{descriptor, POLLOUT, 0};
      ::poll(&request, 1, -1);
    } else if (errno != EINTR) {
      throw_last_error("write");
    }
  }
}

std::optional<std::size_t> read_some(int descriptor, std::span<char> buffer) {
  for (;;) {
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count >= 0) return count;
    if (errno == EAGAIN) return std::nullopt;
    if (errno == ECONNRESET) return 0;  // the peer died with data unread
    if (errno != EINTR) throw_last_error("read");
  }
}

bool wait_for_input(std::span<const int> descriptors, std::chrono::milliseconds limit) {
  std::vector<pollfd> requests;
  for (const int descriptor : descriptors) requests.push_back({descriptor, POLLIN, 0});
  return ::poll(requests.data(), requests.size(), static_cast<int>(limit.count())) > 0;
}

}  // namespace gpucheck::os
