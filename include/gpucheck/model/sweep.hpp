#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace gpucheck {

/// One size on one device. Each time is a median, by the host's clock.
struct SweepPoint {
  std::uint64_t size = 0;
  std::optional<double> upload_seconds;  ///< the host has no transfers
  double kernel_seconds = 0;             ///< from the launch until the host sees it complete
  std::optional<double> download_seconds;
  double total_seconds = 0;
  std::optional<unsigned> threads;  ///< of the host

  [[nodiscard]] double transfer_seconds() const {
    return upload_seconds.value_or(0) + download_seconds.value_or(0);
  }
};

/// The sizes from which a device stays faster than the host. Nothing if that is not reached in the
/// range, and the smallest size if the device is faster throughout.
struct BreakEven {
  std::optional<std::uint64_t> with_transfers;
  std::optional<std::uint64_t> on_device;
  std::string dominated_by;  ///< "kernel" or "transfer", at the largest size
};

/// Both are in order of size. Nothing if they have no size in common.
std::optional<BreakEven> break_even(std::span<const SweepPoint> device,
                                    std::span<const SweepPoint> host);

/// Null if that size was not measured.
const SweepPoint* point_at(std::span<const SweepPoint> points, std::uint64_t size);

}  // namespace gpucheck
