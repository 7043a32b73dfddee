#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "elements.hpp"
#include "gpucheck/backend/backend.hpp"
#include "gpucheck/model/interface.hpp"
#include "gpucheck/os/thread_pool.hpp"
#include "gpucheck/runner/sweep.hpp"

namespace gpucheck::workloads::arrays {

/// Runs the `arrays` computation, on a device or on the host.
class Engine : public Interface {
 public:
  /// The longest arrays that it can hold, given `host_bytes` of host memory.
  [[nodiscard]] virtual std::uint64_t max_elements(std::uint64_t host_bytes) const = 0;

  /// Host memory for the arrays, valid until the next call.
  virtual Arrays reserve(std::size_t size) = 0;

  /// The host thread counts to try. A device returns a single empty entry.
  [[nodiscard]] virtual std::vector<std::optional<unsigned>> thread_counts(
      std::size_t size) const = 0;

  /// Combines the first `size` elements, and adds the times.
  virtual void run(std::size_t size, std::optional<unsigned> threads,
                   runner::PhaseTimes& times) = 0;
};

/// Builds the kernel.
std::unique_ptr<Engine> device_engine(backend::Context& context);
std::unique_ptr<Engine> host_engine(os::ThreadPool& pool);

/// Calls visit(part, its first index) on all threads, for parts of at most `length` elements.
template <class Visit>
void each_part(os::ThreadPool& pool, Arrays arrays, std::size_t length, const Visit& visit) {
  pool.for_each((arrays.size() + length - 1) / length, [&](std::size_t number) {
    const std::size_t from = number * length;
    visit(arrays.part(from, std::min(length, arrays.size() - from)), from);
  });
}

}  // namespace gpucheck::workloads::arrays
