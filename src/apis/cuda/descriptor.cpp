#include "backend/cuda.hpp"
#include "gpucheck/apis/driver.hpp"
#include "gpucheck/hardware/toolkits.hpp"
#include "gpucheck/os/conventions.hpp"

namespace gpucheck::apis::cuda {
namespace {

bool runs_bundled_kernels(const Device& device) {
  return hardware::runs_bundled_ptx(device.architecture.value_or(""));
}

backend::Inventory list_devices(const os::LoadResult& library, bool with_properties) {
  backend::Inventory inventory = backend::cuda::take_inventory(with_properties);
  for (Device& device : inventory.devices) device.driver_version = nvidia_version_of(library);
  return inventory;
}

os::EnvironmentChanges without_cache() { return {{"CUDA_CACHE_DISABLE", "1"}}; }

// Cached kernels would hide that the driver's JIT compiler is disabled.
os::EnvironmentChanges expose_disabled_compiler(const os::Environment& environment) {
  const bool is_disabled =
      environment.contains("CUDA_DISABLE_PTX_JIT") || environment.contains("CUDA_DISABLE_JIT");
  return is_disabled ? without_cache() : os::EnvironmentChanges();
}

}  // namespace

Descriptor descriptor() {
  return {{.api = backend::cuda::kApi,
           .title = "CUDA",
           .policy = Policy::always_tested,
           .vendor = Vendor::nvidia,
           .terms = {"block", "thread", "shared memory", "SM"},
           .no_device_code = Code::no_cuda_device,
           .takes_ptx = true,
           .can_run = runs_bundled_kernels,
           .kernels_need = "Maxwell or later"},
          {.load = [] { return os::try_library(os::conventions().cuda_library, "cuInit"); },
           .list = list_devices,
           .open = backend::cuda::open,
           .worker_environment = expose_disabled_compiler,
           .without_cache = without_cache(),
           .error_name = backend::cuda::error_name,
           .error_kind = backend::cuda::kind_of}};
}

}  // namespace gpucheck::apis::cuda
