#pragma once

// Fixes, fitted to the distribution and the user. Lines that start with "$ " are commands.

#include <string>
#include <string_view>

#include "gpucheck/doctor/evidence.hpp"

namespace gpucheck::doctor {

/// One thing under each distribution's name for it.
struct Package {
  std::string debian, ubuntu, fedora, arch;
  std::string description;  ///< for all other distributions
};

Package loader_package();
Package driver_package(Family family, const Setting& setting);

/// A command line, with sudo unless the user is root.
std::string as_root(const Setting& setting, std::string_view command);

/// With `anew`, also where the package manager thinks that it is there.
std::string install(const Setting& setting, const Package& package, bool anew = false);

/// How to find the package that holds a file.
std::string find_provider(const Setting& setting, std::string_view file);

/// A command that makes `line` the whole of a system file.
std::string write_line(const Setting& setting, const std::string& file, const std::string& line);

/// A path in `directory` for the driver's .icd file, which no registration has yet.
std::string usual_icd_file(const Evidence& evidence, const std::string& directory,
                           const Driver& driver);

/// `export` and `unset` commands.
std::string change_environment(const os::EnvironmentChanges& changes);

}  // namespace gpucheck::doctor
