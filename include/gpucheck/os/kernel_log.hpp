#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace gpucheck::os {

struct LogRecord {
  std::uint64_t sequence = 0;  ///< from 0 at boot
  std::string text;
};

/// What the kernel's log still holds, oldest first. Throws std::system_error.
std::vector<LogRecord> kernel_log(const std::filesystem::path& sysroot);

/// The number of display driver resets (TDR) that Windows logged in the last `span`. Always 0 on
/// Linux, whose drivers write to the kernel log instead.
unsigned display_resets_within(std::chrono::milliseconds span);

}  // namespace gpucheck::os
