#include "gpucheck/model/chain.hpp"

#include <array>

namespace gpucheck {

std::string_view name_of(Link link) {
  constexpr std::array kNames = {"kernel_driver", "device_nodes", "loader", "registration",
                                 "library",       "platform",     "device", "context",
                                 "build",         "launch",       "result"};
  return kNames.at(static_cast<std::size_t>(link));
}

}  // namespace gpucheck
