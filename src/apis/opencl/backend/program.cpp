#include <random>

#include "gpucheck/model/text.hpp"
#include "objects.hpp"
#include "query.hpp"

namespace gpucheck::backend::opencl {
namespace {

struct ClKernel final : Kernel {
  ClKernel(const cl::Program& program, const std::string& name)
      : handle(create<cl::Kernel>("clCreateKernel", program, name.c_str())) {}

  void set_buffer(unsigned index, const Buffer& buffer) override {
    check(handle.setArg(index, handle_of(buffer)), "clSetKernelArg");
  }
  void set_bytes(unsigned index, std::span<const std::byte> bytes) override {
    check(handle.setArg(index, bytes.size(), bytes.data()), "clSetKernelArg");
  }

  cl::Kernel handle;
};

class ClProgram final : public Program {
 public:
  // cl::Program::build() is not used, since it also fetches the log, of any size, after every
  // build.
  ClProgram(cl::Program handle, const cl::Device& device, const std::string& options)
      : handle_(std::move(handle)),
        device_(device.get()),
        error_(clBuildProgram(handle_.get(), 1, &device(), options.c_str(), nullptr, nullptr)) {}

  [[nodiscard]] cl_int error() const { return error_; }
  void replace_log(std::string log) { log_ = std::move(log); }
  void require_built() const {
    if (error_ != CL_SUCCESS) check(error_, "clBuildProgram", log());
  }

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name) const override {
    return std::make_unique<ClKernel>(handle_, name);
  }

  [[nodiscard]] std::vector<KernelInfo> kernels() const override {
    std::vector<KernelInfo> all;
    const InfoResult names =
        query_with(clGetProgramInfo, handle_.get(), cl_uint{CL_PROGRAM_KERNEL_NAMES});
    for (const std::string& name : split(names.bytes, std::string_view(";\0", 2))) {
      const ClKernel one(handle_, name);
      const auto ask = [&](cl_kernel_work_group_info key) {
        return query_with(clGetKernelWorkGroupInfo, one.handle.get(), device_, key);
      };
      KernelInfo& facts = all.emplace_back(KernelInfo{name});
      if (const auto bytes = ask(CL_KERNEL_LOCAL_MEM_SIZE).number())
        facts.local_memory_bytes = static_cast<unsigned>(*bytes);
      if (const auto size = ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE).list<std::size_t>();
          size.size() == 3)
        facts.required_group_size = static_cast<unsigned>(size[0] * size[1] * size[2]);
      const auto arguments =
          query_with(clGetKernelInfo, one.handle.get(), cl_uint{CL_KERNEL_NUM_ARGS}).number();
      for (cl_uint index = 0; index < arguments.value_or(0); ++index) {
        facts.takes_local_memory |= query_with(clGetKernelArgInfo, one.handle.get(), index,
                                               cl_uint{CL_KERNEL_ARG_ADDRESS_QUALIFIER})
                                        .number() == std::uint64_t{CL_KERNEL_ARG_ADDRESS_LOCAL};
      }
    }
    return all;
  }

  [[nodiscard]] std::string log() const override {
    if (log_) return *log_;
    const std::string bytes =
        query_with(clGetProgramBuildInfo, handle_.get(), device_, cl_uint{CL_PROGRAM_BUILD_LOG})
            .bytes;
    return bytes.c_str();  // up to the first null
  }

  [[nodiscard]] std::string binary() const override {
    cl_int error = CL_SUCCESS;
    const auto binaries = handle_.getInfo<CL_PROGRAM_BINARIES>(&error);
    check(error, "clGetProgramInfo");
    if (binaries.empty() || binaries[0].empty())
      throw DriverError("the driver returned no program binary");
    return {binaries[0].begin(), binaries[0].end()};
  }

 private:
  cl::Program handle_;
  cl_device_id device_;
  cl_int error_;
  std::optional<std::string> log_;
};

std::unique_ptr<ClProgram> from_binary(const cl::Context& context, const cl::Device& device,
                                       const std::string& binary, const std::string& options) {
  const cl::Program::Binaries binaries{std::vector<unsigned char>(binary.begin(), binary.end())};
  auto program =
      std::make_unique<ClProgram>(create<cl::Program>("clCreateProgramWithBinary", context,
                                                      std::vector{device}, binaries, nullptr),
                                  device, options);
  program->require_built();
  return program;
}

// NVIDIA's driver gives no log for a build that it has cached, and without its cache takes two
// seconds to open a device. So the program's PTX is assembled again, with a unique comment that
// causes a cache miss.
std::string ptxas_log(const cl::Context& context, const cl::Device& device, const Program& program,
                      const std::string& options) {
  const std::string ptx = fmt::format("// {}\n{}", std::random_device()(), program.binary());
  return from_binary(context, device, ptx, options + " -cl-nv-verbose")->log();
}

}  // namespace

const cl::Kernel& handle_of(const Kernel& kernel) {
  return static_cast<const ClKernel&>(kernel).handle;
}

std::unique_ptr<Program> build(const cl::Context& context, const cl::Device& device,
                               const ProgramSource& source, bool binary_is_ptx) {
  const bool is_bundled = !source.file.empty();
  const std::string text = is_bundled ? kernel_source(source.file) : source.text;
  std::string macros;
  for (const auto& [name, value] : source.macros) macros += fmt::format("-D{}={} ", name, value);
  const auto compile = [&](const std::string& options) {
    return std::make_unique<ClProgram>(
        create<cl::Program>("clCreateProgramWithSource", context, text, /*build=*/false), device,
        std::string(trimmed(macros + options)));
  };
  // A unique macro bypasses the driver's cache, which may not notice that a header has changed.
  const std::string for_user_text =
      source.with_resource_report && !is_bundled
          ? fmt::format(" -cl-kernel-arg-info -DGPUCHECK_BUILD={}", std::random_device()())
          : "";
  auto program = compile(source.options + for_user_text);
  // Drivers disagree on the error for a bad option, so see whether it builds without.
  if (program->error() != CL_SUCCESS && is_bundled && !source.options.empty() &&
      !source.with_resource_report && compile("")->error() == CL_SUCCESS) {
    throw UsageError(fmt::format("--flags: the kernel does not build with '{}': {}",
                                 shortened(printable(source.options), 100),
                                 error_name(program->error())));
  }
  program->require_built();
  if (source.with_resource_report && binary_is_ptx)
    program->replace_log(ptxas_log(context, device, *program, source.options));
  return program;
}

std::unique_ptr<Program> load(const cl::Context& context, const cl::Device& device,
                              const std::string& binary) {
  return from_binary(context, device, binary, "");
}

}  // namespace gpucheck::backend::opencl
