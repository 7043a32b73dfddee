#pragma once

// Each process's use of a GPU, from the kernel's DRM usage statistics.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/statistics.hpp"
#include "sysfs.hpp"

namespace gpucheck::telemetry {

/// One open file description of a DRM device.
struct DrmClient {
  struct Engine {
    double busy = 0;                     ///< nanoseconds, or cycles
    std::optional<double> total_cycles;  ///< elapsed cycles, if `busy` counts cycles
    double capacity = 1;
  };

  std::string pci_address;
  std::string id;
  std::map<std::string, Engine> engines;
  std::optional<double> memory_bytes;
};

/// Nothing unless the text describes a client of a PCI device.
std::optional<DrmClient> parse_fdinfo(std::string_view text);

/// Follows the DRM clients of every process that this user may see.
class ClientTracker {
 public:
  explicit ClientTracker(Path sysroot) : sysroot_(std::move(sysroot)) {}

  /// By PCI address. Loads are unknown at the first call.
  std::map<std::string, std::vector<ProcessUse>> scan(Clock::time_point now);

 private:
  struct Holder {
    Clock::time_point first_seen;
    std::vector<Path> files;  // the fdinfo of its DRM descriptors
  };

  void find_holders(Clock::time_point now);
  void credit(ProcessUse& use, DrmClient& client, const DrmClient* before, Seconds span) const;

  Path sysroot_;
  std::map<int, Holder> holders_;
  std::map<std::string, DrmClient> clients_;
  std::optional<Clock::time_point> last_scan_;
  unsigned scans_ = 0;
};

}  // namespace gpucheck::telemetry
