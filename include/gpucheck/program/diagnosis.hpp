#pragma once

// Why a user's program does not use the GPU, or uses it badly.

#include "gpucheck/doctor/evidence.hpp"
#include "gpucheck/program/observer.hpp"

namespace gpucheck::program {

/// What was seen of one run of a command.
struct ProgramRun {
  CommandUse use;
  std::vector<ObservedEvent> events;
  std::uint64_t other_launches = 0;       ///< on OpenCL devices that are no GPUs
  std::optional<std::string> blind_spot;  ///< why there may have been launches that were not seen
  bool counts_launches = true;            ///< as the observer of Windows cannot
  Seconds time_launching{};               ///< the half seconds in which there was a launch

  /// The first event of that kind, with a name that starts so. Null if there is none.
  [[nodiscard]] const ObservedEvent* first(EventKind kind, std::string_view name = {}) const;
  /// The path of the first library loaded whose file's name starts so.
  [[nodiscard]] std::optional<std::string> loaded(std::string_view name) const;
  bool is_load_known = false;  ///< the sensors covered every GPU, by process
};

/// Fills in the blind spot, and what `use` says of launches, libraries, devices and failed calls.
void summarise(ProgramRun& run, std::uint64_t gpu_launches, bool has_held_context);

/// Whether the run shows that it did.
bool has_computed_on_gpu(const ProgramRun& run);

/// The API that the program tried or would most likely use. Nothing for one that gpucheck has no
/// kernel for, such as HIP.
std::optional<Api> likely_api(const ProgramRun& run, bool has_nvidia_gpu);

/// A framework that the program loaded, as its Python environment has it.
struct PythonPackage {
  std::string name;                        ///< "torch"
  std::filesystem::path site;              ///< the folder that it is installed in
  std::vector<std::string> distributions;  ///< those there that bear on it: "torch-2.5.0+cpu"
  bool has_gpu_code = false;
};

struct ProgramEvidence {
  ProgramRun run;
  doctor::HostEnvironment host;
  std::vector<PythonPackage> packages;
  std::vector<std::string> library_copies;   ///< of CUDA's libraries, wherever they were found
  std::vector<std::string> missing_imports;  ///< DLLs without which it cannot start
  std::vector<Device> devices;               ///< that gpucheck itself finds
  std::vector<Finding> machine_faults;       ///< that keep it from finding or using a GPU
};

/// Reads the files that bear on the run. The devices and faults are the caller's to add.
ProgramEvidence gather_for_program(const ProgramRun& run, const std::filesystem::path& sysroot);

/// A pure function. The cause comes first.
std::vector<Finding> diagnose_program(const ProgramEvidence& whole_run);

}  // namespace gpucheck::program
