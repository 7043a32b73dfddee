#pragma once

// What the workloads need of a device, in no API's terms. Each folder of src/backend/ implements
// it. Only a worker may use it, and every failure is a DriverError.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gpucheck/backend/device_clock.hpp"
#include "gpucheck/model/device.hpp"
#include "gpucheck/model/interface.hpp"
#include "gpucheck/model/statistics.hpp"

namespace gpucheck::backend {

/// Device memory.
class Buffer : public Interface {};

struct Macro {
  std::string name;
  std::size_t value = 1;
};

struct ProgramSource {
  std::string file;  ///< of kernels/; empty for `text`
  std::vector<Macro> macros;
  std::string text;                   ///< OpenCL C; for CUDA, PTX or a cubin
  std::string options;                ///< the user's own, for the compiler
  bool with_resource_report = false;  ///< in the log, where the compiler can give one
};

/// An argument keeps its value from one launch to the next.
class Kernel : public Interface {
 public:
  template <class T>
  void set_argument(unsigned index, const T& value) {
    if constexpr (std::is_same_v<T, Buffer>) {
      set_buffer(index, value);
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
      set_bytes(index, std::as_bytes(std::span(&value, 1)));
    }
  }

  template <class... Arguments>
  void set_arguments(const Arguments&... arguments) {
    unsigned index = 0;
    (set_argument(index++, arguments), ...);
  }

 private:
  virtual void set_buffer(unsigned index, const Buffer& buffer) = 0;
  virtual void set_bytes(unsigned index, std::span<const std::byte> bytes) = 0;
};

struct KernelInfo {
  std::string name;
  std::optional<unsigned> local_memory_bytes;
  unsigned required_group_size = 0;                ///< 0 if the kernel leaves it open
  std::optional<unsigned> registers, stack_bytes;  ///< of each work-item
  std::optional<unsigned> max_group_size;
  bool takes_local_memory = false;  ///< as an argument, whose size is not in `local_memory_bytes`
};

class Program : public Interface {
 public:
  /// It may outlive the program.
  [[nodiscard]] virtual std::unique_ptr<Kernel> kernel(const std::string& name) const = 0;
  [[nodiscard]] virtual std::vector<KernelInfo> kernels() const = 0;
  [[nodiscard]] virtual std::string log() const = 0;
  [[nodiscard]] virtual std::string binary() const = 0;
};

/// Replaces each `#include "NAME"` line by that file of kernels/, which the build embeds.
std::string with_includes(std::string_view source);

/// A file of kernels/, with its includes.
std::string kernel_source(std::string_view file);

/// A command that a device has been given.
class Event : public Interface {
 public:
  Event(const DeviceClock& clock, Clock::time_point enqueued)
      : clock_(clock), enqueued_(enqueued) {}

  /// NVIDIA's driver keeps a core busy meanwhile.
  virtual void wait() = 0;
  /// Also true if it has failed, which wait() then reports.
  [[nodiscard]] virtual bool has_ended() const = 0;
  /// Once it has ended. Nothing if the device keeps no time.
  [[nodiscard]] virtual std::optional<EventTimes> reported_times() const = 0;

  /// Waits for its end. Gives its time by the device's clock, if that can be believed.
  std::optional<Seconds> finish();
  /// Once it has ended: the time from its being queued until its start, likewise.
  [[nodiscard]] std::optional<Seconds> delay() const;

 private:
  [[nodiscard]] std::optional<Seconds> believed(Seconds claimed) const;

  const DeviceClock& clock_;
  Clock::time_point enqueued_;
};

/// Commands that run in order while the host goes on. Streams overlap each other, except that a
/// command waits for `after`. Host memory must stay untouched until its transfer has finished.
class Stream : public Interface {
 public:
  explicit Stream(DeviceClock& clock) : clock_(clock) {}

  virtual std::unique_ptr<Event> upload(Buffer& buffer, std::span<const std::byte> bytes) = 0;
  virtual std::unique_ptr<Event> download(const Buffer& buffer, std::span<std::byte> bytes,
                                          const Event* after = nullptr) = 0;
  virtual std::unique_ptr<Event> launch(const Kernel& kernel, std::size_t groups,
                                        std::size_t group_size, const Event* after = nullptr) = 0;

  // The rest return when their work is done.

  virtual void write(Buffer& buffer, std::span<const std::byte> bytes) = 0;
  virtual void read(const Buffer& buffer, std::span<std::byte> bytes) = 0;

  /// Sets every bit of the first `bytes`, a multiple of four. As a float, that is a NaN.
  virtual void poison(Buffer& buffer, std::size_t bytes) = 0;

  /// Gives the kernel's time by the device's clock, or by the host's where that cannot be believed.
  Seconds run(const Kernel& kernel, std::size_t groups, std::size_t group_size);

 protected:
  [[nodiscard]] const DeviceClock& clock() const { return clock_; }

 private:
  DeviceClock& clock_;
};

enum class FloatSupport { none, other_rounding, round_to_nearest };

/// What a workload needs to know to fit its kernel to a device.
struct Capabilities {
  Api api = Api::opencl;
  std::string name;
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
  FloatSupport fp16{}, fp32{}, fp64{};

  /// Enough work-items to fill any GPU's scheduler.
  [[nodiscard]] std::size_t full_group_size() const;
  /// The same, but one for a CPU, where the kernel uses vectors instead.
  [[nodiscard]] std::size_t default_group_size() const;
  /// The device's memory, or what the host has left if that is the same and less.
  [[nodiscard]] std::uint64_t usable_memory_bytes() const;
};

/// Host memory that the driver has locked, so that transfers run at the link's full rate.
class PinnedBuffer : public Interface {
 public:
  [[nodiscard]] virtual std::span<std::byte> bytes() const = 0;

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(bytes().data()), bytes().size() / sizeof(T)};
  }
};

/// One open device. It must outlive all that it makes.
class Context : public Interface {
 public:
  [[nodiscard]] virtual const Capabilities& capabilities() const = 0;

  /// The default stream.
  [[nodiscard]] virtual Stream& stream() = 0;
  virtual std::unique_ptr<Stream> create_stream() = 0;

  /// Throws UsageError if a bundled kernel builds only without the user's options.
  virtual std::unique_ptr<Program> build(const ProgramSource& source) = 0;
  /// From Program::binary().
  virtual std::unique_ptr<Program> load(const std::string& binary) = 0;

  virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
  virtual std::unique_ptr<PinnedBuffer> allocate_pinned(std::size_t bytes) = 0;

  [[nodiscard]] DeviceClock& clock() { return clock_; }

 private:
  DeviceClock clock_;
};

/// Through the backend that the id names.
std::unique_ptr<Context> open(DeviceId device);

/// The part of open() that OpenCL's devices have in common. A failure is left for that to find.
void load_opencl_drivers();

}  // namespace gpucheck::backend
