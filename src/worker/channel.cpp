#include "gpucheck/worker/channel.hpp"

#include <array>
#include <cstdlib>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::worker {

// Throughout, _Exit skips the drivers' exit handlers, which have been known to hang.

Message Channel::receive() {
  std::array<char, 16384> buffer{};
  for (;;) {
    if (auto message = decoder_.next()) return std::move(*message);
    const std::size_t count = os::read_some(descriptor_, buffer).value_or(0);
    if (count == 0) std::_Exit(EXIT_SUCCESS);
    decoder_.feed({buffer.data(), count});
  }
}

void Channel::reply(const Json& body, std::string_view payload) const {
  os::write_all(descriptor_, encode(Kind::data, body, payload));
}

void Channel::enter(Stage stage) const { os::write_all(descriptor_, encode(Kind::stage, stage)); }

void Channel::report_progress(double fraction) {
  if (Clock::now() - last_progress_ < std::chrono::milliseconds(100)) return;
  last_progress_ = Clock::now();
  os::write_all(descriptor_, encode(Kind::progress, fraction));
}

void serve(const Service& service) {
  constexpr std::size_t kLongestLog = 64 << 10;
  os::settle_as_child();
  Channel channel(os::kChannelDescriptor);
  std::string last_words;
  try {
    service(channel);
    std::_Exit(EXIT_SUCCESS);
  } catch (const DriverError& error) {
    last_words = encode(Kind::driver_error, error.what(), error.log().substr(0, kLongestLog));
  } catch (const UsageError& error) {
    last_words = encode(Kind::usage_error, error.what());
  } catch (const std::bad_alloc&) {
    last_words = encode(Kind::driver_error, "the host ran out of memory");
  } catch (const std::exception& error) {
    last_words = encode(Kind::driver_error, error.what());
  }
  try {
    os::write_all(os::kChannelDescriptor, last_words);
  } catch (const std::system_error&) {
    std::_Exit(EXIT_FAILURE);  // nobody is listening
  }
  std::_Exit(EXIT_FAILURE);
}

}  // namespace gpucheck::worker
