#pragma once

// Occupancy on a real device. Each function puts its figures in the payload, and its results,
// findings and status in the report.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "gpucheck/model/report.hpp"
#include "gpucheck/worker/channel.hpp"
#include "gpucheck/worker/supervisor.hpp"

namespace gpucheck::occupancy {

inline constexpr std::string_view kInspectionService = "occupancy";

void serve_inspection(worker::Channel& channel);

enum class Language { opencl_c, cuda_cpp, ptx, cubin };

/// The API that builds a kernel in this language.
Api api_for(Language language);

struct UserKernel {
  std::filesystem::path path;
  Language language = Language::opencl_c;
  std::string source;
  std::string options;
  std::optional<std::string> name;     ///< else every kernel of the file
  std::optional<unsigned> group_size;  ///< else the kernel's required size, or 256
  std::optional<unsigned> dynamic_local_bytes;
};

/// Builds the user's kernels and asks the compiler what they need.
void inspect(worker::Supervisor& supervisor, const Device& device, const UserKernel& kernel,
             OccupancyPayload& payload, Report& report);

/// The same for CUDA C++ without a device, from nvcc's report alone.
void inspect(worker::Supervisor& supervisor, const std::string& architecture,
             const UserKernel& kernel, OccupancyPayload& payload, Report& report);

/// Fails the report for each kernel that cannot fit even one group on a multiprocessor.
void note_impossible_launches(const OccupancyPayload& payload, Report& report);

/// Times and verifies the bundled kernel at each group size. Also measures how far
/// instruction-level parallelism makes up for low occupancy.
void study(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
           const Device& device, OccupancyPayload& payload, Report& report);

}  // namespace gpucheck::occupancy
