#pragma once

// Occupancy on a real device. Failures go to the report.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "gpucheck/devices/selection.hpp"
#include "gpucheck/model/report.hpp"
#include "gpucheck/worker/supervisor.hpp"

namespace gpucheck::worker {
class Channel;
}

namespace gpucheck::occupancy {

inline constexpr std::string_view kInspectionService = "occupancy";

void serve_inspection(worker::Channel& channel);

struct UserKernel {
  std::string file;
  std::string source;
  std::string options;
  std::optional<std::string> name;     ///< else every kernel of the file
  std::optional<unsigned> group_size;  ///< else the kernel's required size, or 256
};

/// Builds the user's kernels and asks the compiler what they need.
void inspect(worker::Supervisor& supervisor, const Device& device, const UserKernel& kernel,
             Report& report);

/// Times and checks the bundled kernel at each group size, and then measures how far independent
/// work in each item makes up for low occupancy.
void study(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
           const Device& device, Report& report);

}  // namespace gpucheck::occupancy
