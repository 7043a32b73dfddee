#pragma once

// Everything that doctor has seen, as plain data. Gathering it touches the machine; the rules that
// read it do not.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/devices/probe.hpp"
#include "gpucheck/devices/registry.hpp"
#include "gpucheck/os/access.hpp"
#include "gpucheck/os/pci.hpp"

namespace gpucheck::doctor {

enum class Distribution { debian, ubuntu, fedora, arch, other };

/// Where gpucheck is running, and as whom.
struct Setting {
  Distribution distribution = Distribution::other;
  bool is_root = false;
  std::optional<std::string> user;
  os::Environment environment;
  bool in_container = false;
  bool in_flatpak = false;
  bool in_wsl = false;
  bool has_nomodeset = false;
  bool has_secure_boot = false;
  bool sees_pci_bus = true;
  std::optional<std::string> nvidia_module_version;
};

/// Whose OpenCL driver it is.
enum class Family { nvidia, amd, intel, mesa, mali, pocl, other };

/// Whether the loader will try a driver and, if not, why not.
enum class Standing {
  registered,
  stray_bytes,
  empty_file,
  unreadable_file,
  dangling_link,
  special_file,
  misnamed_file,
  in_ignored_variable,
  in_ignored_directory,
  unregistered
};

struct Driver {
  Family family = Family::other;
  Standing standing = Standing::registered;
  std::string library;  ///< as its registration means it; may be empty
  std::string origin;   ///< the file or variable that names it; empty if none does
  std::string bytes;    ///< of that file
  std::optional<devices::Probe> alone;
  bool is_for_another_processor = false;
  std::optional<devices::Probe> elsewhere;  ///< a like-named library that exists, if this does not
};

/// The checked kernel on one device.
struct Trial {
  Result result;
  std::optional<Finding> failure;
  std::optional<os::EnvironmentChanges> passes_with;  ///< a change that made it pass
  bool passes_unoptimised = false;
};

struct Evidence {
  Setting setting;
  std::vector<os::PciGpu> gpus;
  std::vector<os::NodeAccess> nodes;
  std::optional<devices::Loader> loader;
  std::string loader_error;
  std::vector<devices::Loader> other_loaders;
  devices::Registry registry;
  std::vector<Driver> drivers;
  std::vector<Device> devices;              ///< the OpenCL devices that gpucheck can reach
  std::vector<Finding> discovery_faults;    ///< from loading the drivers together
  std::vector<devices::Probe> experiments;  ///< each with one change to the environment
  std::map<std::string, Trial> trials;      ///< by device id; empty if no kernel was run
};

}  // namespace gpucheck::doctor
