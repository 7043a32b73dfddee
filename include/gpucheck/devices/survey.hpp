#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "gpucheck/model/report.hpp"
#include "gpucheck/worker/supervisor.hpp"

namespace gpucheck::worker {
class Channel;
}

namespace gpucheck::devices {

inline constexpr std::string_view kSurveyService = "survey";

/// The worker's side of survey().
void serve_survey(worker::Channel& channel);

/// Adds the OpenCL platforms and devices to the report, with a finding for whatever went wrong.
void survey(worker::Supervisor& supervisor, bool with_properties, Report& report);

/// gpucheck's own CPU code, as a device.
Device host_device(const std::filesystem::path& sysroot);

/// Sets `same_as` on each device that an earlier platform already lists.
void mark_repeated_cards(std::vector<Device>& devices);

}  // namespace gpucheck::devices
