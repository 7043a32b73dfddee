#pragma once

#include <string>

#include "engine.hpp"
#include "gpucheck/opencl/session.hpp"

namespace gpucheck::workloads::asian {

/// The form in which kernels/asian.cl is built.
struct KernelShape {
  enum class Math { built_in, polynomial, ptx };

  unsigned width = 1;  ///< vector lanes in a work-item
  unsigned items = 1;  ///< work-items in a block: 1, 32 or kStreams
  Math math = Math::built_in;
  unsigned blocks = 1;  ///< in a work-group
};

/// A `group_size` is for GPUs: a power of two from 32 to 1024.
KernelShape shape_for(const opencl::Capabilities& device, std::optional<unsigned> group_size = {});

/// Scalar shapes are tuned to `fixings`; they run other lengths only with `any_fixings`.
std::string build_options(const KernelShape& shape, unsigned fixings, bool any_fixings);

class DeviceEngine final : public Engine {
 public:
  /// `program` is kernels/asian.cl, built in this shape.
  DeviceEngine(const opencl::Session& session, const cl::Program& program,
               const KernelShape& shape);

  [[nodiscard]] std::size_t compute_units() const override;
  void poison(std::size_t count) override;
  void upload(const AsianJob& job) override;
  std::optional<Seconds> launch(BlockRange blocks, std::size_t place) override;
  std::span<const BlockSums> download(std::size_t count) override;

 private:
  opencl::Session session_;
  cl::Kernel kernel_;
  KernelShape shape_;
  cl::Buffer models_;
  cl::Buffer sums_;
  opencl::PinnedMemory staging_;
  AsianJob job_;
};

}  // namespace gpucheck::workloads::asian
