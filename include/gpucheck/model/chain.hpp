#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucheck {

/// What must hold between the hardware and a checked result, in order.
enum class Link {
  kernel_driver,
  device_nodes,
  loader,
  registration,
  library,
  platform,
  device,
  context,
  build,
  launch,
  result
};

/// "kernel_driver".
std::string_view name_of(Link link);

struct LinkState {
  Link link = Link::kernel_driver;
  bool holds = true;
  std::string detail;
};

/// One GPU or driver, walked as far as its first broken link.
struct Chain {
  std::string subject;
  std::optional<std::string> pci_address;
  std::optional<std::string> device;
  std::vector<LinkState> links;        ///< never empty; links that do not apply are left out
  std::optional<std::string> finding;  ///< the code that explains the broken link

  [[nodiscard]] bool works() const { return links.back().holds; }
};

}  // namespace gpucheck
