#pragma once

#include <optional>
#include <span>
#include <vector>

#include "blocks.hpp"
#include "gpucheck/backend/backend.hpp"
#include "gpucheck/model/interface.hpp"
#include "gpucheck/model/statistics.hpp"
#include "gpucheck/os/thread_pool.hpp"

namespace gpucheck::workloads::asian {

/// Computes blocks, on a device or on the host. Its output has room for kSegmentBlocks.
class Engine : public Interface {
 public:
  /// How many blocks it takes to give every compute unit one.
  [[nodiscard]] virtual std::size_t compute_units() const = 0;

  /// For the host: a small job finishes sooner than its other threads can wake.
  virtual void use_one_thread(bool /*is_wanted*/) {}

  /// Fills the first `count` entries of the output with kPoison.
  virtual void poison(std::size_t count) = 0;

  /// Validates the device's clock, which decides whether launch() returns times. It overwrites the
  /// uploaded job.
  virtual void verify_clock(const Job& /*job*/) {}

  virtual void upload(const Job& job) = 0;

  /// Computes the blocks into the output, starting at index `offset`. Returns the kernel's time, if
  /// known.
  virtual std::optional<Seconds> launch(BlockRange blocks, std::size_t offset) = 0;

  /// Computes the blocks in an endless loop, with no transfers or pauses.
  [[noreturn]] virtual void repeat_forever(BlockRange blocks);

  /// The `count` entries that were last poisoned, valid until the next call. If they might be
  /// stale, they are all returned as poison.
  virtual std::span<const BlockSums> download(std::size_t count) = 0;
};

/// The form in which kernels/asian.cl is built.
struct KernelShape {
  enum class Math { built_in, polynomial, ptx };

  unsigned width = 1;  ///< vector lanes in a work-item
  unsigned items = 1;  ///< work-items in a block: 1, 32 or kStreams
  Math math = Math::built_in;
  unsigned blocks = 1;  ///< in a work-group
  bool has_sm_61 = false;
};

/// A `group_size` is for GPUs: a power of two from 32 to 1024.
KernelShape shape_for(const backend::Capabilities& device, std::optional<unsigned> group_size = {});

/// Scalar shapes are tuned to `fixings`; they run other lengths only with `any_fixings`.
backend::ProgramSource program_for(const KernelShape& shape, unsigned fixings, bool any_fixings);

class DeviceEngine final : public Engine {
 public:
  /// `program` is kernels/asian.cl, built in this shape.
  DeviceEngine(backend::Context& context, const backend::Program& program,
               const KernelShape& shape);

  [[nodiscard]] std::size_t compute_units() const override;
  void poison(std::size_t count) override;
  void verify_clock(const Job& job) override;
  void upload(const Job& job) override;
  std::optional<Seconds> launch(BlockRange blocks, std::size_t offset) override;
  /// Leaves the CPU idle, so that the CPU can be timed meanwhile.
  [[noreturn]] void repeat_forever(BlockRange blocks) override;
  std::span<const BlockSums> download(std::size_t count) override;

 private:
  /// Gives the number of work-groups.
  std::size_t set_arguments(BlockRange blocks, std::size_t offset);

  /// The staging area for `count` entries, with padding. No launch writes the last entry, which
  /// holds the nonce.
  [[nodiscard]] std::span<BlockSums> staged(std::size_t count) const;

  backend::Context& context_;
  std::unique_ptr<backend::Kernel> kernel_;
  KernelShape shape_;
  std::unique_ptr<backend::Buffer> models_;
  std::unique_ptr<backend::Buffer> sums_;
  std::unique_ptr<backend::PinnedBuffer> staging_;
  std::uint32_t nonce_ = 0;
  Job job_;
};

class HostEngine final : public Engine {
 public:
  /// The processor must have `instructions`.
  HostEngine(unsigned threads, os::InstructionSet instructions);

  [[nodiscard]] std::size_t compute_units() const override { return pool_.size(); }
  void use_one_thread(bool is_wanted) override { is_alone_ = is_wanted; }
  void poison(std::size_t count) override;
  void upload(const Job& job) override;
  std::optional<Seconds> launch(BlockRange blocks, std::size_t offset) override;
  std::span<const BlockSums> download(std::size_t count) override;

 private:
  os::ThreadPool pool_;
  os::ThreadPool caller_{1};
  bool is_alone_ = false;
  os::InstructionSet instructions_;
  Job job_;
  std::vector<Model> models_;
  std::vector<BlockSums> sums_;
};

}  // namespace gpucheck::workloads::asian
