#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpucheck::os {

/// What one process does on one adapter.
struct ProcessCounters {
  struct Engine {
    std::string type;  ///< "3D", "Cuda", "Compute_0", "VideoDecode"; may be empty
    double percent = 0;
  };

  std::map<std::string, Engine> engines;  ///< by a key that is the same in every process
  std::optional<double> dedicated_bytes, shared_bytes;
};

struct AdapterCounters {
  std::map<int, ProcessCounters> processes;  ///< by process id
  std::optional<double> dedicated_bytes, shared_bytes;
};

/// The performance counters of the GPU scheduler, from which Task Manager draws its graphs.
class GpuCounters {
 public:
  /// Throws std::runtime_error, with the reason, where Windows has none.
  GpuCounters();
  ~GpuCounters();

  /// Keyed by adapter LUID. Utilization is the mean since the last call. Throws std::runtime_error.
  [[nodiscard]] std::map<std::uint64_t, AdapterCounters> read() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpucheck::os
