#include <algorithm>

#include "objects.hpp"

namespace gpucheck::backend::opencl {
namespace {

struct ClEvent final : Event {
  ClEvent(cl_event event, const char* its_name, const DeviceClock& clock,
          Clock::time_point enqueued)
      : Event(clock, enqueued), handle(event, GPUCHECK_CL(clReleaseEvent)), name(its_name) {}

  void wait() override {
    cl_event event = handle.get();
    const cl_int waited = GPUCHECK_CL(clWaitForEvents)(1, &event);
    check(std::min(status(), CL_COMPLETE), name);
    check(waited, "clWaitForEvents");
  }

  [[nodiscard]] bool has_ended() const override { return status() <= CL_COMPLETE; }

  [[nodiscard]] cl_int status() const {
    cl_int state = CL_COMPLETE;
    GPUCHECK_CL(clGetEventInfo)
    (handle.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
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
    const cl_int error =
        GPUCHECK_CL(clGetEventProfilingInfo)(handle.get(), key, sizeof ns, &ns, nullptr);
    return error == CL_SUCCESS ? std::optional(ns) : std::nullopt;
  }

  Handle<cl_event> handle;
  const char* name;
};

struct ClStream final : Stream {
  ClStream(cl_context context, cl_device_id device, DeviceClock& its_clock)
      : Stream(its_clock),
        queue(create("clCreateCommandQueue", GPUCHECK_CL(clReleaseCommandQueue),
                     GPUCHECK_CL(clCreateCommandQueue), context, device,
                     cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})) {}

  template <class Function, class... Arguments>
  std::unique_ptr<Event> enqueue(const char* call, const char* name, const Event* after,
                                 Function function, Arguments... arguments) {
    cl_event earlier =
        after != nullptr ? static_cast<const ClEvent*>(after)->handle.get() : nullptr;
    const auto now = Clock::now();
    cl_event event = nullptr;
    check(function(queue.get(), arguments..., after != nullptr ? 1 : 0,
                   after != nullptr ? &earlier : nullptr, &event),
          call);
    auto owned = std::make_unique<ClEvent>(event, name, clock(), now);
    check(GPUCHECK_CL(clFlush)(queue.get()), "clFlush");  // else a driver may hold it back
    return owned;
  }

  std::unique_ptr<Event> upload(Buffer& buffer, std::span<const std::byte> bytes) override {
    return enqueue("clEnqueueWriteBuffer", "the upload", nullptr, GPUCHECK_CL(clEnqueueWriteBuffer),
                   handle_of(buffer), CL_FALSE, 0, bytes.size(), bytes.data());
  }

  std::unique_ptr<Event> download(const Buffer& buffer, std::span<std::byte> bytes,
                                  const Event* after) override {
    return enqueue("clEnqueueReadBuffer", "the download", after, GPUCHECK_CL(clEnqueueReadBuffer),
                   handle_of(buffer), CL_FALSE, 0, bytes.size(), bytes.data());
  }

  std::unique_ptr<Event> launch(const Kernel& kernel, std::size_t groups, std::size_t group_size,
                                const Event* after) override {
    const std::size_t items = groups * group_size;
    return enqueue("clEnqueueNDRangeKernel", "the kernel", after,
                   GPUCHECK_CL(clEnqueueNDRangeKernel), handle_of(kernel), 1, nullptr, &items,
                   &group_size);
  }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    check(GPUCHECK_CL(clEnqueueWriteBuffer)(queue.get(), handle_of(buffer), CL_TRUE, 0,
                                            bytes.size(), bytes.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  void read(const Buffer& buffer, std::span<std::byte> bytes) override {
    check(GPUCHECK_CL(clEnqueueReadBuffer)(queue.get(), handle_of(buffer), CL_TRUE, 0, bytes.size(),
                                           bytes.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  }

  void poison(Buffer& buffer, std::size_t bytes) override {
    const cl_uint ones = ~cl_uint{0};
    enqueue("clEnqueueFillBuffer", "filling a buffer", nullptr, GPUCHECK_CL(clEnqueueFillBuffer),
            handle_of(buffer), &ones, sizeof ones, 0, bytes)
        ->wait();
  }

  Handle<cl_command_queue> queue;
};

}  // namespace

cl_command_queue handle_of(const Stream& stream) {
  return static_cast<const ClStream&>(stream).queue.get();
}

std::unique_ptr<Stream> create_stream(cl_context context, cl_device_id device, DeviceClock& clock) {
  return std::make_unique<ClStream>(context, device, clock);
}

}  // namespace gpucheck::backend::opencl
