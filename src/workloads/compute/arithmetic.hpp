#pragma once

#include <optional>
#include <string>

#include "gpucheck/backend/backend.hpp"
#include "gpucheck/runner/checked_kernel.hpp"
#include "gpucheck/runner/sizing.hpp"
#include "reference.hpp"

namespace gpucheck::workloads::compute {

const char* name_of(Type type);

/// Why the device cannot run this type, if it cannot.
std::optional<std::string> unsupported_reason(Type type, const backend::Capabilities& device);

/// kernels/compute.cl for one type.
class Arithmetic final : public runner::CheckedKernel {
 public:
  /// Builds the kernel. Its launches grow until one takes about `launch_time`.
  Arithmetic(backend::Context& context, Type type, std::uint64_t seed, Seconds launch_time);

  Run run() override;
  [[nodiscard]] std::string type_name() const override { return name_of(problem_.type); }

 private:
  [[nodiscard]] runner::Mismatches against(
      std::vector<std::uint64_t> digests,
      std::span<const std::uint32_t> multiprocessors = {}) const;

  backend::Context& context_;
  Problem problem_;
  runner::RoundSizer sizer_;
  std::size_t group_size_;
  std::size_t items_;
  std::unique_ptr<backend::Kernel> kernel_;
  std::unique_ptr<backend::Buffer> starts_, digests_, multiprocessors_;
  std::unique_ptr<backend::PinnedBuffer> found_;
  std::uint32_t nonce_ = 0;
  bool is_fused_ = true;
  std::vector<std::uint64_t> expected_;
};

}  // namespace gpucheck::workloads::compute
