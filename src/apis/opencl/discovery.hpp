#pragma once

#include <string>

#include "gpucheck/apis/driver.hpp"

namespace gpucheck::apis::opencl {

/// If the drivers fail when they are loaded together, it probes each alone and uses the healthy
/// ones.
Discovery discover(Probes& probes, const Probe& together);

/// A probe of this one driver, without the others.
ProbeRequest request_for_driver(const std::string& library, bool with_properties = false);

/// The finding for a driver that failed in a probe of its own.
Finding blame_driver(const Probe& probe, const std::string& origin, bool is_root);

}  // namespace gpucheck::apis::opencl
