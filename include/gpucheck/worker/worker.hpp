#pragma once

#include <exception>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/result.hpp"
#include "gpucheck/os/process.hpp"
#include "gpucheck/worker/message.hpp"
#include "gpucheck/worker/supervisor.hpp"

namespace gpucheck::worker {

/// "building the kernel".
std::string_view activity_of(Stage stage);

/// How a worker failed. All of its text is printable.
struct Failure {
  enum class Cause { error, crash, exit, hang, invalid_input };

  Cause cause = Cause::error;
  Stage stage = Stage::loading;
  std::string detail;               ///< "crashed with SIGSEGV (Segmentation fault)"
  std::vector<std::string> output;  ///< the last lines that the driver printed or logged
  DriverErrorKind kind = DriverErrorKind::other;
};

/// "crashed with SIGSEGV (Segmentation fault) while building the kernel".
std::string describe(const Failure& failure);

/// A finding that blames `subject`, such as "1:0 NVIDIA H200".
Finding finding_for(const Failure& failure, std::string_view subject);

class Failed : public std::exception {
 public:
  explicit Failed(Failure failure) : failure_(std::move(failure)) {}

  [[nodiscard]] const Failure& failure() const { return failure_; }
  [[nodiscard]] const char* what() const noexcept override { return failure_.detail.c_str(); }

 private:
  Failure failure_;
};

/// The parent's handle on one worker process. No call outlasts its timeout or the supervisor's
/// deadline. Each throws Failed if the worker fails, and Stopped if the command must end.
class Worker {
 public:
  Worker(Supervisor& supervisor, std::string_view service,
         const os::EnvironmentChanges& environment = {});

  /// Called for each warning that the worker sends, with its text made printable.
  std::function<void(const Warning&)> on_warning;

  /// Queues a request, and writes as much of it as possible without blocking.
  void send(const Json& request, std::string_view payload = {});

  /// Waits for the next reply. `silence_timeout` counts from the worker's last message or from the
  /// request, whichever came later.
  Message receive(Seconds silence_timeout, const std::function<void(double)>& on_progress = {});

  /// The next reply, if one comes within `limit`.
  std::optional<Message> poll(Seconds limit, const std::function<void(double)>& on_progress = {});

  /// As receive(), but gives nothing instead of waiting.
  std::optional<Message> try_receive(Seconds silence_timeout,
                                     const std::function<void(double)>& on_progress = {});

  /// Sleeps until one of the workers sends something, or `limit` has passed.
  static void wait_for_any(std::span<const Worker* const> workers, Seconds limit);

  [[noreturn]] void fail_as_hung(Seconds silence);

  /// Kills the worker without waiting, so that several can exit in parallel.
  void kill() const { child_.kill(); }

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] std::uint64_t page_faults() const { return child_.page_faults(); }

  /// The last lines that the driver printed.
  std::vector<std::string> output();

 private:
  bool exchange_bytes();
  void collect_output();
  std::optional<Message> next_reply(const std::function<void(double)>& on_progress);
  [[noreturn]] void fail(Failure::Cause cause, const std::string& detail, std::string_view log = {},
                         DriverErrorKind kind = {});
  [[noreturn]] void fail_as_ended();

  Supervisor& supervisor_;
  os::Child child_;
  std::string unsent_;
  Decoder decoder_;
  std::string output_;
  bool channel_open_ = true;
  Stage stage_ = Stage::loading;
  Seconds last_heartbeat_ = supervisor_.active_time();
};

}  // namespace gpucheck::worker
