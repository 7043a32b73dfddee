#pragma once

#include <functional>
#include <string_view>

#include "gpucheck/model/statistics.hpp"
#include "gpucheck/worker/message.hpp"

namespace gpucheck::worker {

/// The worker's end of its connection to the parent.
class Channel {
 public:
  /// Waits for a request. Ends the process when the parent hangs up.
  Message receive();

  void reply(const Json& body, std::string_view payload = {}) const;

  /// Reports the next stage, so that a crash or hang can be attributed to it.
  void enter(Stage stage) const;

  void warn(const Warning& warning) const;

  /// Also a heartbeat. Cheap enough to call after every launch.
  void report_progress(double fraction);

 private:
  Decoder decoder_;
  Clock::time_point last_progress_;
};

using Service = std::function<void(Channel&)>;

/// The main function of a worker process. An exception from the service is sent to the parent.
[[noreturn]] void serve(const Service& service);

}  // namespace gpucheck::worker
