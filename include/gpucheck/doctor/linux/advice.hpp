#pragma once

// Fixes, fitted to the distribution and the user. Lines that start with "$ " are commands.

#include <string>
#include <string_view>

#include "gpucheck/doctor/advice.hpp"

namespace gpucheck::doctor {

/// One thing under each distribution's name for it.
struct Package {
  std::string debian, ubuntu, fedora, arch;
  std::string description;  ///< for all other distributions
};

/// The name of a package if it fits, and otherwise none.
inline std::string named_if(bool fits, std::string name) {
  return fits ? std::move(name) : std::string();
}

// nvidia_packages.cpp

/// The series of NVIDIA's driver that take a card.
struct DriverSeries {
  int first = 0;
  std::optional<int> last;
};
DriverSeries nvidia_series_for(const os::PciGpu& gpu);

/// That of the kernel module which is loaded, or 0.
long nvidia_series_of(const HostEnvironment& host);
/// Whether the distribution's own packages are of that series. One of another series would replace
/// the driver that works.
bool debian_has_series(const HostEnvironment& host);
bool arch_has_series(const HostEnvironment& host);

/// How to get NVIDIA's whole driver for this card.
std::string install_nvidia_driver(const HostEnvironment& host, const os::PciGpu& gpu);

// advice.cpp

/// With `reinstall`, also where the package manager thinks that it is there.
std::string install(const HostEnvironment& host, const Package& package, bool reinstall = false);

/// How to find the package that holds a file.
std::string find_provider(const HostEnvironment& host, std::string_view file);

/// A command that makes `line` the whole of a system file.
std::string write_line(const HostEnvironment& host, const std::string& file,
                       const std::string& line);

}  // namespace gpucheck::doctor
