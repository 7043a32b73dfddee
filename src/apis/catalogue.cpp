#include "gpucheck/apis/catalogue.hpp"

#include <algorithm>

#include "gpucheck/apis/driver.hpp"

namespace gpucheck::apis {

#define API(folder)        \
  namespace folder {       \
  Descriptor descriptor(); \
  }
#include "catalogue.inc"
#undef API

namespace {

const std::vector<Descriptor>& descriptors() {
#define API(folder) folder::descriptor(),
  static const std::vector<Descriptor> all = {
#include "catalogue.inc"
  };
#undef API
  return all;
}

}  // namespace

const std::vector<ApiInfo>& catalogue() {
  static const std::vector<ApiInfo> all = [] {
    std::vector<ApiInfo> infos;
    for (const Descriptor& descriptor : descriptors()) infos.push_back(descriptor.info);
    return infos;
  }();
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

const Driver& driver_of(Api api) {
  for (const Descriptor& descriptor : descriptors()) {
    if (descriptor.info.api == api) return descriptor.driver;
  }
  throw DriverError(fmt::format("{} has no backend", api.name()));
}

}  // namespace gpucheck::apis
