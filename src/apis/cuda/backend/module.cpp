#include <set>

#include "gpucheck/model/text.hpp"
#include "objects.hpp"

namespace gpucheck::backend::cuda {
namespace {

struct CuKernel final : Kernel {
  CuKernel(std::shared_ptr<void> loaded_module, const std::string& name)
      : module(std::move(loaded_module)) {
    GPUCHECK_CU_CALL(cuModuleGetFunction, &function, module.get(), name.c_str());
  }

  void set_buffer(unsigned index, const Buffer& buffer) override {
    set_argument(index, address_of(buffer));
  }

  void set_bytes(unsigned index, std::span<const std::byte> bytes) override {
    if (index >= arguments.size()) arguments.resize(index + 1);
    arguments[index].assign(bytes.begin(), bytes.end());
  }

  std::shared_ptr<void> module;
  driver::Handle function = nullptr;
  std::vector<std::vector<std::byte>> arguments;
};

// Drivers before 550 cannot list a module's functions. This collects the names after `.entry` in
// PTX, and after the section prefix `.nv.info.` in a cubin.
std::set<std::string> likely_kernels(std::string_view image) {
  constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
  std::set<std::string> names;
  for (const std::string_view lead : {".entry", ".nv.info."}) {
    for (std::size_t at = 0; (at = image.find(lead, at)) != std::string_view::npos;) {
      at = std::min(image.find_first_not_of(" \t\r\n", at + lead.size()), image.size());
      names.emplace(image.substr(at, image.find_first_not_of(kLetters, at) - at));
    }
  }
  return names;
}

class CuProgram final : public Program {
 public:
  CuProgram(std::string image, bool is_verbose) : image_(std::move(image)) {
    constexpr std::size_t kLogBytes = 256 << 10;
    std::string errors(kLogBytes, '\0');
    std::string report(kLogBytes, '\0');
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes integer options as pointers
    const auto number = [](std::size_t value) { return reinterpret_cast<void*>(value); };
    std::array<int, 5> options = {driver::JIT_ERROR_LOG_BUFFER,
                                  driver::JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                                  driver::JIT_INFO_LOG_BUFFER,
                                  driver::JIT_INFO_LOG_BUFFER_SIZE_BYTES, driver::JIT_LOG_VERBOSE};
    std::array<void*, 5> values = {errors.data(), number(kLogBytes), report.data(),
                                   number(kLogBytes), number(is_verbose ? 1 : 0)};
    auto* const unload = GPUCHECK_CU(cuModuleUnload);
    driver::Handle module = nullptr;
    const driver::Result code = GPUCHECK_CU(cuModuleLoadDataEx)(
        &module, image_.c_str(), options.size(), options.data(), values.data());
    check(code, "cuModuleLoadDataEx", errors.substr(0, errors.find('\0')));
    module_ = Owned(module, unload);
    log_ = report.substr(0, report.find('\0'));
  }

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name) const override {
    return std::make_unique<CuKernel>(module_, name);
  }

  [[nodiscard]] std::vector<KernelInfo> kernels() const override {
    std::vector<KernelInfo> all;
    for (const std::string& name : likely_kernels(image_)) {
      driver::Handle function = nullptr;
      const driver::Result code =
          GPUCHECK_CU(cuModuleGetFunction)(&function, module_.get(), name.c_str());
      if (code == driver::NOT_FOUND || name.empty()) continue;
      check(code, "cuModuleGetFunction");
      const auto ask = [&](int attribute) {
        int value = 0;
        GPUCHECK_CU_CALL(cuFuncGetAttribute, &value, attribute, function);
        return static_cast<unsigned>(value);
      };
      all.push_back({.name = name,
                     .local_memory_bytes = ask(driver::FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                     .registers = ask(driver::FUNC_ATTRIBUTE_NUM_REGS),
                     .stack_bytes = ask(driver::FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                     .max_group_size = ask(driver::FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)});
    }
    return all;
  }

  [[nodiscard]] std::string log() const override { return log_; }
  [[nodiscard]] std::string binary() const override { return image_; }

 private:
  std::string image_, log_;
  std::shared_ptr<void> module_;
};

}  // namespace

void enqueue_kernel(const Kernel& kernel, std::size_t groups, std::size_t group_size,
                    driver::Handle stream) {
  const auto& own = static_cast<const CuKernel&>(kernel);
  std::vector<void*> arguments;
  for (const auto& bytes : own.arguments) arguments.push_back(const_cast<std::byte*>(bytes.data()));
  GPUCHECK_CU_CALL(cuLaunchKernel, own.function, static_cast<unsigned>(groups), 1, 1,
                   static_cast<unsigned>(group_size), 1, 1, 0, stream, arguments.data(), nullptr);
}

std::unique_ptr<Program> load(std::string image, bool is_verbose) {
  return std::make_unique<CuProgram>(std::move(image), is_verbose);
}

}  // namespace gpucheck::backend::cuda
