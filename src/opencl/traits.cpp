#include "gpucheck/opencl/traits.hpp"

#include <map>

#include "gpucheck/model/text.hpp"
#include "gpucheck/opencl/api.hpp"

namespace gpucheck::opencl {

DeviceType classify(std::uint64_t type_bits, std::string_view name, std::string_view platform) {
  const std::string names = lower_case(name) + ' ' + lower_case(platform);
  for (const char* imitation : {"oclgrind", "llvmpipe", "softpipe", "lavapipe", "swiftshader",
                                "basic render driver", "emulation", "simulator"}) {
    if (contains(names, imitation)) return DeviceType::simulator;
  }
  const bool gpu = (type_bits & CL_DEVICE_TYPE_GPU) != 0;
  const bool cpu = (type_bits & CL_DEVICE_TYPE_CPU) != 0;
  if (gpu && cpu) return DeviceType::simulator;  // no hardware is both
  if (gpu) return DeviceType::gpu;
  return cpu ? DeviceType::cpu : DeviceType::accelerator;
}

std::optional<unsigned> nvidia_cores_per_unit(unsigned major, unsigned minor) {
  // By compute capability. Up to 9.0 these are the figures in NVIDIA's CUDA samples.
  static const std::map<unsigned, unsigned> cores = {
      {20, 32},   {21, 48},   {30, 192},  {32, 192},  {35, 192},  {37, 192}, {50, 128},
      {52, 128},  {53, 128},  {60, 64},   {61, 128},  {62, 128},  {70, 64},  {72, 64},
      {75, 64},   {80, 64},   {86, 128},  {87, 128},  {88, 128},  {89, 128}, {90, 128},
      {100, 128}, {101, 128}, {103, 128}, {110, 128}, {120, 128}, {121, 128}};
  const auto found = cores.find(major * 10 + minor);
  return minor < 10 && found != cores.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace gpucheck::opencl
