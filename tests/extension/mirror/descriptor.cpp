// An API that the product lacks. It shows the card at the address in MIRROR_CARD as an AMD GPU, and
// computes on the first device of the API that has platforms. With MIRROR_ERROR it does not start.

#include "gpucheck/apis/driver.hpp"
#include "gpucheck/os/process.hpp"

namespace gpucheck::apis::mirror {
namespace {

constexpr Api kApi{"mirror"};

os::LoadResult load_mirror() {
  if (!os::environment_variable("MIRROR_CARD")) return {.error = "there is no mirror"};
  return {.path = "/opt/mirror/libmirror.so", .has_symbol = true};
}

backend::Inventory list_mirrors(const os::LoadResult& /*library*/, bool /*with_properties*/) {
  if (const auto error = os::environment_variable("MIRROR_ERROR"))
    return {.driver = {.init_error = error}};
  return {.devices = {{.id = {kApi},
                       .name = "Looking Glass",
                       .type = DeviceType::gpu,
                       .vendor = "AMD",
                       .compute_units = 2,
                       .api_version = "1.5",
                       .pci_address = os::environment_variable("MIRROR_CARD")}}};
}

}  // namespace

Descriptor descriptor() {
  return {{.api = kApi, .title = "Mirror"},
          {.load = load_mirror, .list = list_mirrors, .open = [](DeviceId /*device*/) {
             return apis::open({kPlatformApi});
           }}};
}

}  // namespace gpucheck::apis::mirror
