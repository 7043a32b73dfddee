#include <algorithm>

#include "objects.hpp"
#include "opencl.hpp"
#include "query.hpp"

namespace gpucheck::backend::opencl {
namespace {

FloatSupport rounding_of(cl_device_fp_config config) {
  return (config & CL_FP_ROUND_TO_NEAREST) != 0 ? FloatSupport::round_to_nearest
                                                : FloatSupport::other_rounding;
}

FloatSupport float_support(cl_device_id device, cl_device_info key, const char* extension) {
  const auto config = has_extension(device, extension) ? query_info(device, key).number() : 0;
  return config > 0U ? rounding_of(*config) : FloatSupport::none;
}

Capabilities capabilities_of(cl_platform_id platform, cl_device_id device) {
  const auto at_least_one = [&](cl_device_info key) {
    return std::max<std::uint64_t>(query_info(device, key).number().value_or(1), 1);
  };
  const std::string platform_name = query_info(platform, CL_PLATFORM_NAME).text().value_or("");
  const std::string name = query_info(device, CL_DEVICE_NAME).text().value_or("");
  const DeviceType type =
      classify(query_info(device, CL_DEVICE_TYPE).number().value_or(0), name, platform_name);
  constexpr std::uint64_t kMinAllocation = 128 << 20;  // OpenCL 1.2's minimum
  const std::uint64_t allocation =
      query_info(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE).number().value_or(kMinAllocation);
  return {
      .api = kApi,
      .name = name,
      .type = type,
      .compute_units = static_cast<unsigned>(at_least_one(CL_DEVICE_MAX_COMPUTE_UNITS)),
      .float_vector_width =
          static_cast<unsigned>(at_least_one(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)),
      .max_group_size = at_least_one(CL_DEVICE_MAX_WORK_GROUP_SIZE),
      // Mesa and PoCL drive NVIDIA cards too, with compilers of their own.
      .accepts_ptx = platform_name == "NVIDIA CUDA",
      .architecture = architecture_of(device),
      .memory_bytes = query_info(device, CL_DEVICE_GLOBAL_MEM_SIZE).number().value_or(allocation),
      .max_allocation_bytes = allocation,
      .shares_host_memory =
          type == DeviceType::cpu || type == DeviceType::simulator ||
          query_info(device, CL_DEVICE_HOST_UNIFIED_MEMORY).number().value_or(0) != 0,
      .cache_bytes = query_info(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE).number().value_or(0),
      .fp16 = float_support(device, CL_DEVICE_HALF_FP_CONFIG, "cl_khr_fp16"),
      .fp32 = rounding_of(
          query_info(device, CL_DEVICE_SINGLE_FP_CONFIG).number().value_or(CL_FP_ROUND_TO_NEAREST)),
      .fp64 = float_support(device, CL_DEVICE_DOUBLE_FP_CONFIG, "cl_khr_fp64")};
}

class ClPinnedBuffer final : public PinnedBuffer {
 public:
  ClPinnedBuffer(const cl::Context& context, const cl::CommandQueue& queue, std::size_t size)
      : queue_(queue), buffer_(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size) {
    cl_int error = CL_SUCCESS;
    void* const address = queue.enqueueMapBuffer(
        buffer_.handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, nullptr, nullptr, &error);
    check(error, "clEnqueueMapBuffer");
    bytes_ = {static_cast<std::byte*>(address), size};
  }

  ~ClPinnedBuffer() override {
    queue_.enqueueUnmapMemObject(buffer_.handle, bytes_.data());
    queue_.finish();
  }

  [[nodiscard]] std::span<std::byte> bytes() const override { return bytes_; }

 private:
  const cl::CommandQueue& queue_;
  ClBuffer buffer_;
  std::span<std::byte> bytes_;
};

class ClContext final : public Context {
 public:
  ClContext(cl_platform_id platform, cl_device_id device)
      : device_(device, /*retainObject=*/true),
        capabilities_(capabilities_of(platform, device)),
        handle_(create<cl::Context>("clCreateContext", device_, nullptr, nullptr, nullptr)),
        stream_(opencl::create_stream(handle_, device_, clock())) {}

  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }
  Stream& stream() override { return *stream_; }
  std::unique_ptr<Stream> create_stream() override {
    return opencl::create_stream(handle_, device_, clock());
  }
  std::unique_ptr<Program> build(const ProgramSource& source) override {
    return opencl::build(handle_, device_, source, capabilities_.accepts_ptx);
  }
  std::unique_ptr<Program> load(const std::string& binary) override {
    return opencl::load(handle_, device_, binary);
  }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    return std::make_unique<ClBuffer>(handle_, CL_MEM_READ_WRITE, bytes);
  }
  std::unique_ptr<PinnedBuffer> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<ClPinnedBuffer>(handle_, handle_of(*stream_), bytes);
  }

 private:
  cl::Device device_;
  Capabilities capabilities_;
  cl::Context handle_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace

std::unique_ptr<Context> open(DeviceId device) {
  const auto platforms = list_platforms();
  const auto devices = device.platform < platforms.size() ? list_devices(platforms[device.platform])
                                                          : std::vector<cl_device_id>();
  if (device.index >= devices.size()) throw DriverError("the device is no longer listed");
  return std::make_unique<ClContext>(platforms[device.platform], devices[device.index]);
}

}  // namespace gpucheck::backend::opencl
