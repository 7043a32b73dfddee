#include "objects.hpp"

namespace gpucheck::backend::cuda {
namespace {

Owned create_event() {
  return create("cuEventCreate", GPUCHECK_CU(cuEventDestroy_v2), GPUCHECK_CU(cuEventCreate), 0U);
}

// A command is timed by two CUDA events, recorded before and after it.
struct CuEvent final : Event {
  CuEvent(const char* command_name, const DeviceClock& clock)
      : Event(clock, Clock::now()), name(command_name) {}

  void wait() override { check(GPUCHECK_CU(cuEventSynchronize)(end.get()), name); }

  [[nodiscard]] bool has_ended() const override {
    return GPUCHECK_CU(cuEventQuery)(end.get()) != driver::NOT_READY;
  }

  [[nodiscard]] std::optional<EventTimes> reported_times() const override {
    float milliseconds = 0;
    if (GPUCHECK_CU(cuEventElapsedTime)(&milliseconds, start.get(), end.get()) != driver::SUCCESS)
      return std::nullopt;
    return EventTimes{.duration = Seconds(milliseconds * 1e-3)};
  }

  const char* name;
  Owned start = create_event();
  Owned end = create_event();
};

class CuStream final : public Stream {
 public:
  using Stream::Stream;

  std::unique_ptr<Event> upload(Buffer& buffer, std::span<const std::byte> bytes) override {
    return timed("the upload", nullptr, [&] { copy(buffer, bytes); });
  }

  std::unique_ptr<Event> download(const Buffer& buffer, std::span<std::byte> bytes,
                                  const Event* after) override {
    return timed("the download", after, [&] { copy(bytes, buffer); });
  }

  std::unique_ptr<Event> launch(const Kernel& kernel, std::size_t groups, std::size_t group_size,
                                const Event* after) override {
    return timed("the kernel", after,
                 [&] { enqueue_kernel(kernel, groups, group_size, stream_.get()); });
  }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    copy(buffer, bytes);
    synchronise();
  }

  void read(const Buffer& buffer, std::span<std::byte> bytes) override {
    copy(bytes, buffer);
    synchronise();
  }

  void poison(Buffer& buffer, std::size_t bytes) override {
    GPUCHECK_CU_CALL(cuMemsetD32Async, address_of(buffer), ~0U, bytes / sizeof(unsigned),
                     stream_.get());
    synchronise();
  }

 private:
  template <class Enqueue>
  std::unique_ptr<Event> timed(const char* name, const Event* after, const Enqueue& enqueue) {
    auto event = std::make_unique<CuEvent>(name, clock());
    if (after != nullptr)
      GPUCHECK_CU_CALL(cuStreamWaitEvent, stream_.get(),
                       static_cast<const CuEvent*>(after)->end.get(), 0);
    GPUCHECK_CU_CALL(cuEventRecord, event->start.get(), stream_.get());
    enqueue();
    GPUCHECK_CU_CALL(cuEventRecord, event->end.get(), stream_.get());
    return event;
  }

  void copy(Buffer& to, std::span<const std::byte> from) {
    GPUCHECK_CU_CALL(cuMemcpyHtoDAsync_v2, address_of(to), from.data(), from.size(), stream_.get());
  }
  void copy(std::span<std::byte> to, const Buffer& from) {
    GPUCHECK_CU_CALL(cuMemcpyDtoHAsync_v2, to.data(), address_of(from), to.size(), stream_.get());
  }
  void synchronise() { GPUCHECK_CU_CALL(cuStreamSynchronize, stream_.get()); }

  Owned stream_ = create("cuStreamCreate", GPUCHECK_CU(cuStreamDestroy_v2),
                         GPUCHECK_CU(cuStreamCreate), unsigned{driver::STREAM_NON_BLOCKING});
};

}  // namespace

std::unique_ptr<Stream> create_stream(DeviceClock& clock) {
  return std::make_unique<CuStream>(clock);
}

}  // namespace gpucheck::backend::cuda
