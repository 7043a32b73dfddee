#include "cuda.hpp"
#include "gpucheck/hardware/toolkits.hpp"
#include "objects.hpp"

namespace gpucheck::backend::cuda {
namespace {

Capabilities capabilities_of(int device) {
  std::size_t memory_bytes = 0;
  GPUCHECK_CU_CALL(cuDeviceTotalMem_v2, &memory_bytes, device);
  return {.api = kApi,
          .name = device_name(device),
          .type = DeviceType::gpu,
          .compute_units = attribute_of(device, driver::MULTIPROCESSOR_COUNT),
          .max_group_size = attribute_of(device, driver::MAX_THREADS_PER_BLOCK),
          .accepts_ptx = true,
          .architecture = architecture_of(device),
          .memory_bytes = memory_bytes,
          .max_allocation_bytes = memory_bytes,
          .shares_host_memory = attribute_of(device, driver::INTEGRATED) != 0,
          .cache_bytes = attribute_of(device, driver::L2_CACHE_SIZE),
          .fp32 = FloatSupport::round_to_nearest,
          .fp64 = FloatSupport::round_to_nearest};
}

class CuPinnedBuffer final : public PinnedBuffer {
 public:
  explicit CuPinnedBuffer(std::size_t size)
      : memory_(create("cuMemAllocHost_v2", GPUCHECK_CU(cuMemFreeHost),
                       GPUCHECK_CU(cuMemAllocHost_v2), size)),
        size_(size) {}

  [[nodiscard]] std::span<std::byte> bytes() const override {
    return {static_cast<std::byte*>(memory_.get()), size_};
  }

 private:
  Owned memory_;
  std::size_t size_;
};

// The context that the CUDA runtime also uses. It becomes current on the constructing thread.
class PrimaryContext {
 public:
  explicit PrimaryContext(int device) : device_(device) {
    driver::Handle context = nullptr;
    GPUCHECK_CU_CALL(cuDevicePrimaryCtxRetain, &context, device);
    GPUCHECK_CU_CALL(cuCtxSetCurrent, context);
  }
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;
  ~PrimaryContext() { release_(device_); }

 private:
  decltype(driver::cuDevicePrimaryCtxRelease_v2)* release_ =
      GPUCHECK_CU(cuDevicePrimaryCtxRelease_v2);
  int device_;
};

class CuContext final : public Context {
 public:
  explicit CuContext(int device)
      : capabilities_(capabilities_of(device)),
        primary_(device),
        stream_(cuda::create_stream(clock())) {}

  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }
  Stream& stream() override { return *stream_; }
  std::unique_ptr<Stream> create_stream() override { return cuda::create_stream(clock()); }

  std::unique_ptr<Program> build(const ProgramSource& source) override {
    if (!source.options.empty())
      throw UsageError("--flags: CUDA runs kernels that are already compiled");
    if (!source.file.empty() &&
        !hardware::runs_bundled_ptx(capabilities_.architecture.value_or("")))
      throw UsageError("gpucheck's CUDA kernels need Maxwell or later, and cannot run on this GPU");
    return cuda::load(source.file.empty() ? source.text : bundled_ptx(source),
                      source.with_resource_report);
  }

  std::unique_ptr<Program> load(const std::string& binary) override {
    return cuda::load(binary, false);
  }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    return std::make_unique<CuBuffer>(bytes);
  }
  std::unique_ptr<PinnedBuffer> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<CuPinnedBuffer>(bytes);
  }

 private:
  Capabilities capabilities_;
  PrimaryContext primary_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace

std::unique_ptr<Context> open(DeviceId device) {
  GPUCHECK_CU_CALL(cuInit, 0);
  int handle = 0;
  GPUCHECK_CU_CALL(cuDeviceGet, &handle, static_cast<int>(device.index));
  return std::make_unique<CuContext>(handle);
}

}  // namespace gpucheck::backend::cuda
