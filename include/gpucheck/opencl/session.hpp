#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpucheck/model/device.hpp"
#include "gpucheck/model/statistics.hpp"
#include "gpucheck/opencl/api.hpp"
#include "gpucheck/opencl/stream.hpp"

namespace gpucheck::opencl {

/// What a workload needs to know to fit its kernel to a device.
struct Capabilities {
  DeviceType type = DeviceType::accelerator;
  unsigned compute_units = 1;
  unsigned float_vector_width = 1;
  std::size_t max_group_size = 1;
  bool accepts_ptx = false;
  std::optional<std::string> architecture;  ///< "sm_90", "gfx1100"
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_allocation_bytes = 0;
  bool shares_host_memory = false;  ///< a CPU device or an integrated GPU
  std::uint64_t cache_bytes = 0;
  cl_device_fp_config fp16 = 0, fp32 = 0, fp64 = 0;  ///< 0 for a type that it lacks
};

struct KernelFacts {
  std::string name;
  std::optional<unsigned> local_memory_bytes;
  unsigned required_group_size = 0;  ///< 0 if the kernel leaves it open
};

/// A context and a stream on one device. Every failure is a DriverError.
class Session {
 public:
  explicit Session(DeviceIndex index);

  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }
  /// Enough work-items to fill any GPU's scheduler.
  [[nodiscard]] std::size_t full_group_size() const;
  /// The same, but one for a CPU, where the kernel uses vectors instead.
  [[nodiscard]] std::size_t usual_group_size() const;

  /// The device's memory, or what the host has left if that is the same and less.
  [[nodiscard]] std::uint64_t usable_memory_bytes() const;

  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] Stream another_stream() const { return {context_, device_}; }

  /// `user_options` follow `options`; if the driver refuses them, that is a UsageError.
  [[nodiscard]] cl::Program build(const std::string& source, const std::string& options,
                                  const std::string& user_options = {}) const;
  [[nodiscard]] cl::Program load(const std::vector<unsigned char>& binary) const;

  [[nodiscard]] std::string log_of(const cl::Program& program) const;
  [[nodiscard]] std::vector<KernelFacts> kernels_of(const cl::Program& program) const;

  [[nodiscard]] cl::Buffer allocate(std::size_t bytes,
                                    cl_mem_flags flags = CL_MEM_READ_WRITE) const;
  void write(const cl::Buffer& buffer, std::span<const std::byte> bytes) const;
  void read(const cl::Buffer& buffer, std::span<std::byte> bytes) const;

  /// Runs a kernel to its end. Gives its time by the device's clock, if that clock makes sense.
  // NOLINTNEXTLINE(modernize-use-nodiscard): not every launch is timed
  std::optional<Seconds> launch(const cl::Kernel& kernel, std::size_t groups,
                                std::size_t group_size) const;

  /// The same, by the host's clock where the device's fails.
  [[nodiscard]] Seconds time_launch(const cl::Kernel& kernel, std::size_t groups,
                                    std::size_t group_size) const;

 private:
  cl::Device device_;
  Capabilities capabilities_;
  cl::Context context_;
  Stream stream_;
};

/// Host memory that the driver has locked, so that transfers run at the link's full rate.
class PinnedMemory {
 public:
  PinnedMemory(const Session& session, std::size_t bytes);
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory();

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(address_), bytes_ / sizeof(T)};
  }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::size_t bytes_;
  void* address_ = nullptr;
};

cl::Kernel kernel_of(const cl::Program& program, const char* name);
std::vector<unsigned char> binary_of(const cl::Program& program);

template <class... Arguments>
void set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (check(kernel.setArg(index++, arguments), "clSetKernelArg"), ...);
}

}  // namespace gpucheck::opencl
