#include <algorithm>

#include "objects.hpp"

namespace gpucheck::backend::opencl {
namespace {

struct ClEvent final : Event {
  ClEvent(cl::Event event, const char* command_name, const DeviceClock& clock,
          Clock::time_point enqueued)
      : Event(clock, enqueued), handle(std::move(event)), name(command_name) {}

  void wait() override {
    const cl_int waited = handle.wait();
    check(std::min(status(), CL_COMPLETE), name);
    check(waited, "clWaitForEvents");
  }

  [[nodiscard]] bool has_ended() const override { return status() <= CL_COMPLETE; }

  [[nodiscard]] cl_int status() const {
    cl_int state = CL_COMPLETE;
    handle.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state);
    return state;
  }

  [[nodiscard]] std::optional<EventTimes> reported_times() const override {
    const auto start = stamp(CL_PROFILING_COMMAND_START);
    const auto end = stamp(CL_PROFILING_COMMAND_END);
    if (!start || !end) return std::nullopt;
    const auto between = [](cl_ulong from_ns, cl_ulong to_ns) {
      return Seconds(static_cast<double>(to_ns - std::min(from_ns, to_ns)) * 1e-9);
    };
    return EventTimes{between(stamp(CL_PROFILING_COMMAND_QUEUED).value_or(*start), *start),
                      between(*start, *end)};
  }

  [[nodiscard]] std::optional<cl_ulong> stamp(cl_profiling_info key) const {
    cl_ulong ns = 0;
    return handle.getProfilingInfo(key, &ns) == CL_SUCCESS ? std::optional(ns) : std::nullopt;
  }

  cl::Event handle;
  const char* name;
};

struct ClStream final : Stream {
  ClStream(const cl::Context& context, const cl::Device& device, DeviceClock& device_clock)
      : Stream(device_clock),
        queue(create<cl::CommandQueue>("clCreateCommandQueue", context, device,
                                       cl::QueueProperties::Profiling)) {}

  // command(wait_list, event) makes the C call `call`. `name` is what errors call the command.
  template <class Command>
  std::unique_ptr<Event> enqueue(const char* call, const char* name, const Event* after,
                                 const Command& command) {
    std::vector<cl::Event> wait_list;
    if (after != nullptr) wait_list.push_back(static_cast<const ClEvent*>(after)->handle);
    const auto now = Clock::now();
    cl::Event event;
    check(command(&wait_list, &event), call);
    auto owned = std::make_unique<ClEvent>(std::move(event), name, clock(), now);
    check(queue.flush(), "clFlush");  // otherwise a driver may delay the command
    return owned;
  }

  std::unique_ptr<Event> upload(Buffer& buffer, std::span<const std::byte> bytes) override {
    return enqueue("clEnqueueWriteBuffer", "the upload", nullptr, [&](auto wait_list, auto event) {
      return queue.enqueueWriteBuffer(handle_of(buffer), CL_FALSE, 0, bytes.size(), bytes.data(),
                                      wait_list, event);
    });
  }

  std::unique_ptr<Event> download(const Buffer& buffer, std::span<std::byte> bytes,
                                  const Event* after) override {
    return enqueue("clEnqueueReadBuffer", "the download", after, [&](auto wait_list, auto event) {
      return queue.enqueueReadBuffer(handle_of(buffer), CL_FALSE, 0, bytes.size(), bytes.data(),
                                     wait_list, event);
    });
  }

  std::unique_ptr<Event> launch(const Kernel& kernel, std::size_t groups, std::size_t group_size,
                                const Event* after) override {
    return enqueue("clEnqueueNDRangeKernel", "the kernel", after, [&](auto wait_list, auto event) {
      return queue.enqueueNDRangeKernel(handle_of(kernel), cl::NullRange,
                                        cl::NDRange(groups * group_size), cl::NDRange(group_size),
                                        wait_list, event);
    });
  }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    check(queue.enqueueWriteBuffer(handle_of(buffer), CL_TRUE, 0, bytes.size(), bytes.data()),
          "clEnqueueWriteBuffer");
  }

  void read(const Buffer& buffer, std::span<std::byte> bytes) override {
    check(queue.enqueueReadBuffer(handle_of(buffer), CL_TRUE, 0, bytes.size(), bytes.data()),
          "clEnqueueReadBuffer");
  }

  void poison(Buffer& buffer, std::size_t bytes) override {
    const auto fill = [&](auto wait_list, auto event) {
      return queue.enqueueFillBuffer(handle_of(buffer), ~cl_uint{0}, 0, bytes, wait_list, event);
    };
    enqueue("clEnqueueFillBuffer", "filling a buffer", nullptr, fill)->wait();
  }

  cl::CommandQueue queue;
};

}  // namespace

const cl::CommandQueue& handle_of(const Stream& stream) {
  return static_cast<const ClStream&>(stream).queue;
}

std::unique_ptr<Stream> create_stream(const cl::Context& context, const cl::Device& device,
                                      DeviceClock& clock) {
  return std::make_unique<ClStream>(context, device, clock);
}

}  // namespace gpucheck::backend::opencl
