#include "gpucheck/runner/saved_kernels.hpp"

#include <fmt/format.h>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/json.hpp"
#include "gpucheck/model/text.hpp"

// The layout: kSignature, the digest of the kernel's source, the digest of the rest, and then a
// MessagePack array of SavedKernel.

namespace gpucheck::runner {

GPUCHECK_JSON_STRUCT(SavedKernel, device, binary)

namespace {

constexpr std::string_view kSignature = "gpucheck kernels\n";
constexpr std::size_t kDigestLength = 17;

// 64-bit FNV-1a, as a line of text. It guards against accidents, not against forgery.
std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return fmt::format("{:016x}\n", hash);
}

}  // namespace

std::string kernel_key(const Device& device) {
  return fmt::format("{}, {} {}", device.name, device.platform.value_or(""),
                     device.driver_version.value_or(""));
}

const SavedKernel& kernel_for(const SavedKernels& kernels, const Device& device) {
  std::vector<std::string> keys;
  for (const SavedKernel& kernel : kernels) {
    if (kernel.device == kernel_key(device)) return kernel;
    keys.push_back(printable(kernel.device));
  }
  throw UsageError(
      fmt::format("--load: the file has no kernel for {} ({}), only for {}; select a device with "
                  "--device, or run --dump again",
                  device.id, kernel_key(device), fmt::join(keys, "; ")));
}

std::string pack(const SavedKernels& kernels, std::string_view source) {
  std::string body;
  Json::to_msgpack(kernels, body);
  return std::string(kSignature) + digest(source) + digest(body) + body;
}

SavedKernels unpack(std::string_view file, std::string_view source) {
  if (!file.starts_with(kSignature)) throw UsageError("it was not written by gpucheck --dump");
  file.remove_prefix(kSignature.size());
  constexpr const char* kDamaged = "it is damaged or truncated; write it again with --dump";
  if (file.size() < 2 * kDigestLength) throw UsageError(kDamaged);
  const std::string_view body = file.substr(2 * kDigestLength);
  if (file.substr(kDigestLength, kDigestLength) != digest(body)) throw UsageError(kDamaged);
  if (file.substr(0, kDigestLength) != digest(source))
    throw UsageError(
        "it contains the kernel of another gpucheck version; dump it again with --dump");
  try {
    return Json::from_msgpack(body).get<SavedKernels>();
  } catch (const Json::exception&) {
    throw UsageError(kDamaged);
  }
}

}  // namespace gpucheck::runner
