#pragma once

#include <optional>
#include <vector>

#include "rules.hpp"

namespace gpucheck::doctor {

/// One GPU, device or driver, and where its chain breaks. The pointers lead into the evidence.
struct Walk {
  const os::PciGpu* gpu = nullptr;
  const Driver* driver = nullptr;
  const Device* device = nullptr;  ///< set if the device is listed
  const Device* hidden = nullptr;  ///< set if an experiment showed what would be listed
  std::optional<Fault> fault;
};

/// Every listed device, every GPU that is not listed, and every other driver that is in trouble.
std::vector<Walk> walk_all(const Evidence& evidence);

Chain chain_of(const Evidence& evidence, const Walk& walk);

}  // namespace gpucheck::doctor
