#pragma once

#include <optional>
#include <vector>

#include "gpucheck/model/readings.hpp"
#include "gpucheck/model/statistics.hpp"
#include "gpucheck/os/conventions.hpp"
#include "gpucheck/os/shared_library.hpp"
#include "gpucheck/telemetry/health.hpp"
#include "nvml_api.hpp"
#include "platform.hpp"

namespace gpucheck::telemetry::nvml {

/// Throws os::LibraryError.
inline const os::SharedLibrary& library() {
  static const os::SharedLibrary nvml(os::conventions().nvml_library);
  return nvml;
}

/// Any function may be missing from an old driver. Only that reading is then unknown.
template <class... Arguments>
int call(const char* name, Arguments... arguments) {
  auto* const function = library().function<int(Arguments...)>(name);
  return function != nullptr ? function(arguments...) : kFunctionNotFound;
}

/// "GPU is lost (15)".
std::string error_text(int code);

/// The card's static properties. Nothing if it has neither a PCI address nor a UUID.
std::optional<GpuReadings> identify(Handle card, const Path& sysroot);

/// Adds the current readings to the result of identify(), or marks the card as lost.
void read_sensors(Handle card, GpuReadings& gpu);

/// Energy and ECC errors, which cost as much processor time as all the other readings together.
void read_totals(Handle card, GpuReadings& gpu);

/// For a card as identify() gave it. Its handle is null if it is lost.
HealthReadings read_health(Handle card, const GpuReadings& gpu);

/// Reads the clock event (throttle) reasons. Returns NVML's status code.
int clock_events_of(Handle card, std::uint64_t& bits);

Reading power_of(Handle card, bool is_sampled_quickly);

class OccupancyCounter {
 public:
  /// Achieved occupancy since the previous call, which must be over 100 ms ago.
  Reading read(Handle card);

 private:
  std::array<Handle, 2> samples_{};  // the previous one and a spare
  bool has_sample_ = false;
};

/// The card's processes, with their newest loads within `window`. Nothing if NVML does not list
/// them.
std::optional<std::vector<ProcessUse>> processes_of(Handle card, const Path& sysroot,
                                                    Seconds window, bool is_busy);

}  // namespace gpucheck::telemetry::nvml
