#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "bands.hpp"
#include "gpucheck/model/interface.hpp"
#include "gpucheck/runner/sizing.hpp"

namespace gpucheck::backend {
class Context;
}

namespace gpucheck::workloads::matrix {

/// The seconds that a chunk spent in each phase. On a device they overlap.
struct PhaseTotals {
  std::uint64_t bands = 0;
  double total = 0;
  double generation = 0;
  double checking = 0;
  std::optional<double> upload, kernel, download;  ///< unknown without that phase or a usable clock
  std::optional<WrongByte> wrong;
};

/// A sum is unknown once any part is.
inline void add_known(std::optional<double>& sum, std::optional<double> part) {
  sum = sum && part ? std::optional(*sum + *part) : std::nullopt;
}

/// Exchanges bands, on a device or on the host.
class Engine : public Interface {
 public:
  /// Generates, exchanges and checks the bands at these depths, stopping at the first wrong byte.
  virtual PhaseTotals run(unsigned iteration, runner::Chunk bands,
                          const std::function<void(double)>& on_progress) = 0;
};

/// Builds the kernel.
std::unique_ptr<Engine> device_engine(backend::Context& context, Shape shape, std::uint64_t seed);
std::unique_ptr<Engine> host_engine(Shape shape, std::uint64_t seed);

}  // namespace gpucheck::workloads::matrix
