#pragma once

#include <array>
#include <cstdint>

namespace gpucheck::program {

/// The events that an Observer records. Each comment gives the meaning of the event's name, text
/// and value.
enum class EventKind : std::uint32_t {
  none,
  started,       ///< a program started with the observer loaded; text: its file
  executing,     ///< a program is about to be executed; text: its file
  not_executed,  ///< the exec failed
  requested,     ///< name: a GPU library; text: the requester; value: 1 if linked, not dlopened
  loaded,        ///< text: the path of a GPU library, or of a framework's
  blind_spot,   ///< value: a BlindSpot; name: the function, if any; text: the library that calls it
  initialised,  ///< name: the call; value: its result
  variable,     ///< name and text: a GPU environment variable and its value at the time
  driver_version,  ///< value: 13020 for CUDA 13.2
  wanted_version,  ///< value: the newest CUDA version passed to cuGetProcAddress
  device,  ///< name: cuda or opencl; text: OpenCL's name for it; value: CUDA's ordinal, or 1 for a
           ///< GPU
  failed,  ///< name: the call; value: its result; text: what its code was built for
  log,     ///< text: a line of that call's build log
  forked,  ///< the process forked after CUDA was initialised
  used_after_fork  ///< in such a child, a call failed; name and value as for `failed`
};

/// Why the observer may miss launches. The last five arise only with glibc before 2.35.
enum class BlindSpot {
  direct_call,      ///< a launch function is called without the procedure linkage table
  unknown_device,   ///< OpenCL did not report the type of a launch's device
  plugin_call,      ///< a library that dlopen() loaded is linked with a launch function
  unseen_children,  ///< such a library can start programs, and the process had children
  bind_now,         ///< LD_BIND_NOW is set
  static_tls,       ///< the program needs more thread-local storage than LD_AUDIT leaves
  unsafe_linker     ///< on aarch64, LD_AUDIT would corrupt the program's registers
};

/// Longer text is truncated.
inline constexpr std::size_t kMaxEventTextBytes = 424;

/// The only environment variables that are recorded: those that select the visible devices and the
/// OpenCL drivers.
inline constexpr std::array kDeviceVariables = {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                                "ROCR_VISIBLE_DEVICES"};
inline constexpr std::array kLoaderVariables = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES",
                                                "OPENCL_VENDOR_PATH"};

}  // namespace gpucheck::program
