#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/opencl/discovery.hpp"
#include "gpucheck/os/shared_library.hpp"
#include "gpucheck/worker/failure.hpp"
#include "gpucheck/worker/supervisor.hpp"

namespace gpucheck::worker {
class Channel;
}

namespace gpucheck::devices {

inline constexpr std::string_view kProbeService = "probe";

/// One look at the OpenCL devices, from a worker.
struct ProbeRequest {
  std::optional<std::string> library;  ///< load only this driver
  os::EnvironmentChanges changes;
  bool with_properties = false;
};

struct Probe {
  ProbeRequest request;
  std::optional<os::LibraryTrial> loader;   ///< nothing if the worker did not get that far
  std::optional<os::LibraryTrial> library;  ///< of request.library
  opencl::Inventory inventory;
  std::optional<worker::Failure> failure;
  std::vector<std::string> output;  ///< what the drivers printed
};

void serve_probe(worker::Channel& channel);

/// Probes that run side by side and share one deadline: 9 s, or less under a short --timeout.
class Probes {
 public:
  explicit Probes(worker::Supervisor& supervisor);
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;
  ~Probes();

  /// The reference stays valid as long as this object, and is filled in by wait().
  const Probe& start(ProbeRequest request);

  /// Waits for one probe, but no longer than `share` of the allowed time. True if it has ended.
  bool wait(const Probe& probe, double share = 1);

 private:
  struct Running;

  void attend(Running& running, Seconds limit);

  worker::Supervisor& supervisor_;
  Clock::time_point start_ = Clock::now();
  Seconds allowed_;
  std::vector<std::unique_ptr<Running>> all_;
};

}  // namespace gpucheck::devices
