#include "query.hpp"

#include <algorithm>

#include "bindings.hpp"
#include "gpucheck/hardware/architectures.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::backend::opencl {

std::optional<std::string> InfoResult::text() const {
  if (error != CL_SUCCESS) return std::nullopt;
  return printable(trimmed(std::string_view(bytes).substr(0, bytes.find('\0'))));
}

std::optional<std::uint64_t> InfoResult::number() const {
  if (bytes.size() == sizeof(std::uint32_t)) return list<std::uint32_t>()[0];
  if (bytes.size() == sizeof(std::uint64_t)) return list<std::uint64_t>()[0];
  return std::nullopt;
}

InfoResult query_info(cl_platform_id platform, cl_platform_info key) {
  return query_with(clGetPlatformInfo, platform, key);
}

InfoResult query_info(cl_device_id device, cl_device_info key) {
  return query_with(clGetDeviceInfo, device, key);
}

bool has_extension(cl_device_id device, std::string_view name) {
  const auto extensions = split(query_info(device, CL_DEVICE_EXTENSIONS).text().value_or(""), " ");
  return std::ranges::find(extensions, name) != extensions.end();
}

std::optional<std::string> architecture_of(cl_device_id device) {
  if (has_extension(device, kNvidiaAttributes)) {
    const auto major = query_info(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).number();
    const auto minor = query_info(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV).number();
    if (major && minor)
      return hardware::nvidia_architecture(static_cast<unsigned>(*major),
                                           static_cast<unsigned>(*minor));
  }
  for (const std::string& word :
       split(query_info(device, CL_DEVICE_NAME).text().value_or(""), " :,()")) {
    if (word.starts_with("gfx")) return word;
  }
  return std::nullopt;
}

std::vector<cl_platform_id> list_platforms() {
  cl_uint count = 0;
  const cl_int error = clGetPlatformIDs(0, nullptr, &count);
  if (error == CL_PLATFORM_NOT_FOUND_KHR) return {};
  check(error, "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  return platforms;
}

std::vector<cl_device_id> list_devices(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int error = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (error == CL_DEVICE_NOT_FOUND) return {};
  check(error, "clGetDeviceIDs");
  std::vector<cl_device_id> devices(count);
  if (count > 0) {
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
          "clGetDeviceIDs");
  }
  return devices;
}

}  // namespace gpucheck::backend::opencl
