#pragma once

// Code shared by the analysis of the bundled kernel and of a user's kernels.

#include "gpucheck/apis/driver.hpp"
#include "gpucheck/occupancy/study.hpp"
#include "gpucheck/worker/worker.hpp"
#include "protocol.hpp"

namespace gpucheck::occupancy {

/// A worker that has a device open and answers the requests in protocol.hpp.
class Inspector {
 public:
  enum class Purpose { resource_reports, timing };

  Inspector(worker::Supervisor& supervisor, const Device& device,
            Purpose purpose = Purpose::resource_reports)
      : worker_(supervisor, kInspectionService, environment_for(device, purpose)) {
    worker_.send(apis::id_in_worker(device));
  }

  void send(const char* question, const Json& details) { worker_.send({{question, details}}); }
  Json answer() { return worker_.receive(Seconds(60)).body; }

  void kill() const { worker_.kill(); }

  Json ask(const char* question, const Json& details) {
    send(question, details);
    return answer();
  }

 private:
  static os::EnvironmentChanges environment_for(const Device& device, Purpose purpose) {
    auto changes = apis::environment_for(device);
    // A cached module has no compiler log, so its spill counts would be missing.
    if (purpose == Purpose::resource_reports)
      changes.merge(os::EnvironmentChanges(apis::driver_of(device.id.api).without_cache));
    return changes;
  }

  worker::Worker worker_;
};

KernelOccupancy predict(const Built& built, const BuiltKernel& kernel, unsigned group_size,
                        std::optional<unsigned> dynamic_local_bytes = {});

void note_if_unknown(const Device& device, const OccupancyPayload& payload, Report& report);
void record_failure(const worker::Failure& failure, const Device& device, Report& report);

}  // namespace gpucheck::occupancy
