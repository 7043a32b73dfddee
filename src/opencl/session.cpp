#include "gpucheck/opencl/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/opencl/traits.hpp"
#include "gpucheck/os/memory.hpp"
#include "query.hpp"

namespace gpucheck::opencl {
namespace {

std::optional<std::string> architecture_of(cl_device_id device) {
  if (const auto level = compute_capability(device))
    return fmt::format("sm_{}{}", level->first, level->second);
  for (const std::string& word : split(ask(device, CL_DEVICE_NAME).text().value_or(""), " :,()")) {
    if (word.starts_with("gfx")) return word;
  }
  return std::nullopt;
}

Capabilities capabilities_of(cl_platform_id platform, cl_device_id device) {
  const auto at_least_one = [&](cl_device_info key) {
    return std::max<std::uint64_t>(ask(device, key).number().value_or(1), 1);
  };
  const std::string platform_name = ask(platform, CL_PLATFORM_NAME).text().value_or("");
  const DeviceType type = classify(ask(device, CL_DEVICE_TYPE).number().value_or(0),
                                   ask(device, CL_DEVICE_NAME).text().value_or(""), platform_name);
  constexpr std::uint64_t kLeastAllocation = 128 << 20;  // that OpenCL 1.2 allows
  const std::uint64_t allocation =
      ask(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE).number().value_or(kLeastAllocation);
  return {
      .type = type,
      .compute_units = static_cast<unsigned>(at_least_one(CL_DEVICE_MAX_COMPUTE_UNITS)),
      .float_vector_width =
          static_cast<unsigned>(at_least_one(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)),
      .max_group_size = at_least_one(CL_DEVICE_MAX_WORK_GROUP_SIZE),
      // Mesa and PoCL drive NVIDIA cards too, with compilers of their own.
      .accepts_ptx = platform_name == "NVIDIA CUDA",
      .architecture = architecture_of(device),
      .memory_bytes = ask(device, CL_DEVICE_GLOBAL_MEM_SIZE).number().value_or(allocation),
      .max_allocation_bytes = allocation,
      .shares_host_memory = type == DeviceType::cpu || type == DeviceType::simulator ||
                            ask(device, CL_DEVICE_HOST_UNIFIED_MEMORY).number().value_or(0) != 0,
      .cache_bytes = ask(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE).number().value_or(0),
      .fp16 = has_extension(device, "cl_khr_fp16")
                  ? ask(device, CL_DEVICE_HALF_FP_CONFIG).number().value_or(0)
                  : 0,
      .fp32 = ask(device, CL_DEVICE_SINGLE_FP_CONFIG).number().value_or(CL_FP_ROUND_TO_NEAREST),
      .fp64 = has_extension(device, "cl_khr_fp64")
                  ? ask(device, CL_DEVICE_DOUBLE_FP_CONFIG).number().value_or(0)
                  : 0};
}

// OpenCL-CLHPP's build() would replace the build's error by that of fetching the log.
cl_int compile(const cl::Program& program, const cl::Device& device, const std::string& options) {
  return clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
}

void check_build(cl_int error, const cl::Program& program, const cl::Device& device) {
  if (error == CL_SUCCESS) return;
  throw DriverError("clBuildProgram gave " + error_name(error),
                    program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
}

}  // namespace

Session::Session(DeviceIndex index) {
  const auto platforms = list_platforms();
  const auto devices = index.platform < platforms.size() ? list_devices(platforms[index.platform])
                                                         : std::vector<cl_device_id>();
  if (index.device >= devices.size()) throw DriverError("the device is no longer listed");
  device_ = cl::Device(devices[index.device], true);
  capabilities_ = capabilities_of(platforms[index.platform], device_());

  cl_int error = CL_SUCCESS;
  context_ = cl::Context(device_, nullptr, nullptr, nullptr, &error);
  check(error, "clCreateContext");
  stream_ = another_stream();
}

std::size_t Session::full_group_size() const {
  return std::min<std::size_t>(128, capabilities_.max_group_size);
}

std::size_t Session::usual_group_size() const {
  return capabilities_.type == DeviceType::cpu ? 1 : full_group_size();
}

std::uint64_t Session::usable_memory_bytes() const {
  const auto left =
      capabilities_.shares_host_memory ? os::available_memory_bytes("/") : std::nullopt;
  return std::min(capabilities_.memory_bytes, left.value_or(UINT64_MAX));
}

cl::Program Session::build(const std::string& source, const std::string& options,
                           const std::string& user_options) const {
  cl_int error = CL_SUCCESS;
  cl::Program program(context_, source, false, &error);
  check(error, "clCreateProgramWithSource");
  error = compile(program, device_, user_options.empty() ? options : options + ' ' + user_options);
  // Drivers disagree on the error for a bad option, so see whether it builds without.
  if (error != CL_SUCCESS && !user_options.empty() &&
      compile(cl::Program(context_, source), device_, options) == CL_SUCCESS) {
    throw UsageError(fmt::format("--flags: the kernel does not build with '{}': {}",
                                 shortened(printable(user_options), 100), error_name(error)));
  }
  check_build(error, program, device_);
  return program;
}

cl::Program Session::load(const std::vector<unsigned char>& binary) const {
  cl_int error = CL_SUCCESS;
  cl::Program program(context_, {device_}, {binary}, nullptr, &error);
  check(error, "clCreateProgramWithBinary");
  check_build(compile(program, device_, ""), program, device_);
  return program;
}

std::string Session::log_of(const cl::Program& program) const {
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
}

std::vector<KernelFacts> Session::kernels_of(const cl::Program& program) const {
  std::vector<KernelFacts> kernels;
  for (const std::string& name :
       split(program.getInfo<CL_PROGRAM_KERNEL_NAMES>(), std::string_view(";\0", 2))) {
    const cl::Kernel kernel = kernel_of(program, name.c_str());
    cl_int error = CL_SUCCESS;
    const auto bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_, &error);
    std::array<std::size_t, 3> size{};
    kernel.getWorkGroupInfo(device_, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, &size);
    kernels.push_back(
        {name, error == CL_SUCCESS ? std::optional(static_cast<unsigned>(bytes)) : std::nullopt,
         static_cast<unsigned>(size[0] * size[1] * size[2])});
  }
  return kernels;
}

cl::Buffer Session::allocate(std::size_t bytes, cl_mem_flags flags) const {
  cl_int error = CL_SUCCESS;
  cl::Buffer buffer(context_, flags, bytes, nullptr, &error);
  check(error, "clCreateBuffer");
  return buffer;
}

void Session::write(const cl::Buffer& buffer, std::span<const std::byte> bytes) const {
  check(stream_.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data()),
        "clEnqueueWriteBuffer");
}

void Session::read(const cl::Buffer& buffer, std::span<std::byte> bytes) const {
  check(stream_.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data()),
        "clEnqueueReadBuffer");
}

std::optional<Seconds> Session::launch(const cl::Kernel& kernel, std::size_t groups,
                                       std::size_t group_size) const {
  return stream_.launch(kernel, groups, group_size).finish();
}

Seconds Session::time_launch(const cl::Kernel& kernel, std::size_t groups,
                             std::size_t group_size) const {
  const auto start = Clock::now();
  const auto by_device = launch(kernel, groups, group_size);
  return by_device.value_or(Clock::now() - start);
}

PinnedMemory::PinnedMemory(const Session& session, std::size_t bytes)
    : queue_(session.stream().queue()),
      buffer_(session.allocate(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)),
      bytes_(bytes) {
  cl_int error = CL_SUCCESS;
  address_ = queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                     nullptr, nullptr, &error);
  check(error, "clEnqueueMapBuffer");
}

PinnedMemory::~PinnedMemory() {
  queue_.enqueueUnmapMemObject(buffer_, address_);
  queue_.finish();
}

cl::Kernel kernel_of(const cl::Program& program, const char* name) {
  cl_int error = CL_SUCCESS;
  cl::Kernel kernel(program, name, &error);
  check(error, "clCreateKernel");
  return kernel;
}

std::vector<unsigned char> binary_of(const cl::Program& program) {
  cl_int error = CL_SUCCESS;
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>(&error);
  check(error, "clGetProgramInfo");
  if (binaries.empty() || binaries[0].empty()) throw DriverError("the driver gave no binary");
  return binaries[0];
}

}  // namespace gpucheck::opencl
