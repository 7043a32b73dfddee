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
    const std::size_t count = os::receive_from_parent(buffer);
    if (count == 0) std::_Exit(EXIT_SUCCESS);
    decoder_.feed({buffer.data(), count});
  }
}

void Channel::reply(const Json& body, std::string_view payload) const {
  os::send_to_parent(encode(Kind::data, body, payload));
}

void Channel::enter(Stage stage) const { os::send_to_parent(encode(Kind::stage, stage)); }

void Channel::warn(const Warning& warning) const {
  os::send_to_parent(encode(Kind::warning, warning));
}

void Channel::report_progress(double fraction) {
  if (Clock::now() - last_progress_ < std::chrono::milliseconds(100)) return;
  last_progress_ = Clock::now();
  os::send_to_parent(encode(Kind::progress, fraction));
}

void serve(const Service& service) {
  constexpr std::size_t kMaxLogBytes = 64 << 10;
  const auto driver_error = [](const DriverError& error) {
    return encode(Kind::driver_error, Json::array({error.what(), error.kind}),
                  error.log.substr(0, kMaxLogBytes));
  };
  os::initialise_child();
  Channel channel;
  std::string error_message;
  try {
    service(channel);
    std::_Exit(EXIT_SUCCESS);
  } catch (const DriverError& error) {
    error_message = driver_error(error);
  } catch (const UsageError& error) {
    error_message = encode(Kind::usage_error, error.what());
  } catch (const std::bad_alloc&) {
    error_message =
        driver_error(DriverError("the host ran out of memory", DriverErrorKind::out_of_memory));
  } catch (const std::exception& error) {
    error_message = driver_error(DriverError(error.what()));
  }
  try {
    os::send_to_parent(error_message);
  } catch (const std::system_error&) {
    std::_Exit(EXIT_FAILURE);  // the parent is gone
  }
  std::_Exit(EXIT_FAILURE);
}

}  // namespace gpucheck::worker
