#include "gpucheck/workloads/catalogue.hpp"

#include <array>

#include "asian/asian.hpp"
#include "asian/device_engine.hpp"

namespace gpucheck::workloads {

std::span<const Workload> catalogue() {
  static constexpr std::array kWorkloads = {
      Workload{asian::kName, "Monte Carlo price and vega of an Asian option", asian::run,
               asian::serve},
  };
  return kWorkloads;
}

const Workload* find_workload(std::string_view name) {
  for (const Workload& workload : catalogue()) {
    if (workload.name == name) return &workload;
  }
  return nullptr;
}

std::string bundled_kernel_options(const opencl::Capabilities& device, unsigned group_size) {
  return asian::build_options(asian::shape_for(device, group_size), AsianJob().fixings, false);
}

SavedKernels build_kernels(const Assignment& assignment) { return asian::build(assignment); }

}  // namespace gpucheck::workloads
