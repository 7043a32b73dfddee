#include "gpucheck/apis/catalogue.hpp"

#include <algorithm>

#include "gpucheck/hardware/toolkits.hpp"

namespace gpucheck::apis {

const std::vector<ApiInfo>& catalogue() {
  static const std::vector<ApiInfo> all = {
      {.api = Api::opencl, .title = "OpenCL", .policy = Policy::first_choice, .takes_source = true},
      {.api = Api::cuda,
       .title = "CUDA",
       .policy = Policy::always_tested,
       .vendor = Vendor::nvidia,
       .terms = {"block", "thread", "shared memory", "SM"},
       .takes_ptx = true,
       .can_run = [](const Device& device) {
         return hardware::runs_bundled_ptx(device.architecture.value_or(""));
       }}};
  return all;
}

const ApiInfo* find(Api api) {
  const auto found = std::ranges::find(catalogue(), api, &ApiInfo::api);
  return found != catalogue().end() ? &*found : nullptr;
}

ApiInfo info_of(Api api) {
  if (const ApiInfo* known = find(api)) return *known;
  return {api, api == kHostApi ? "the host" : std::string(api.name())};
}

const ApiInfo& first_that(bool ApiInfo::*property) {
  return *std::ranges::find_if(catalogue(), property);
}

}  // namespace gpucheck::apis
