#pragma once

#include "gpucheck/apis/driver.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/program/diagnosis.hpp"

namespace gpucheck::program {

// The APIs whose own calls the observer watches.
inline constexpr Api kOpenCl{"opencl"};
inline constexpr Api kCuda{"cuda"};

inline Finding suspected_finding(Code code, std::string cause, std::vector<std::string> evidence,
                                 std::optional<std::string> fix) {
  return {
      code,          Severity::error, Certainty::suspected, std::move(cause), std::move(evidence),
      std::move(fix)};
}

/// "cuInit gave CUDA_ERROR_NO_DEVICE (100)".
std::string failure_text(const ObservedEvent& call);

std::optional<Finding> cpu_only_package(const ProgramEvidence& evidence);

// The rest is each system's own, in linux/ and windows/.

/// Why the command may have used a GPU unseen.
std::optional<std::string> blind_spot_of(const ProgramRun& run, bool has_held_context);

struct Framework {
  const char *folder, *distribution;
  std::vector<const char*> gpu_code;  ///< patterns, below the folder of packages
};
const std::vector<Framework>& frameworks();

/// How to get a package's build for a card that takes this major version of CUDA. Nothing if its
/// makers' instructions must say.
std::optional<std::string> gpu_build_of(const PythonPackage& package, long cuda_major);

/// Adds what there is of CUDA's libraries, in these folders of packages and elsewhere.
void find_libraries(const std::set<std::string>& sites, const std::filesystem::path& sysroot,
                    ProgramEvidence& evidence);

}  // namespace gpucheck::program
