#pragma once

// Everything that doctor has seen, as plain data. Gathering it touches the machine; the rules that
// read it do not.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <set>
#include "gpucheck/devices/icd_registry.hpp"
#include "gpucheck/devices/probe.hpp"
#include "gpucheck/os/pci.hpp"
#include "gpucheck/os/platform_gpus.hpp"
#include "gpucheck/os/windows/adapters.hpp"

namespace gpucheck::doctor {

enum class Distribution { debian, ubuntu, fedora, arch, other };

/// Where gpucheck is running, and as whom.
struct HostEnvironment {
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
  std::optional<double> release;  ///< of Debian or Ubuntu, or that which a derivative builds on

  bool has_nvswitch = false;
  bool has_nvidia_gpu = false;  ///< also where the bus does not show it
  bool is_remote_session = false;
};

/// What came of really opening a device node for reading and writing.
struct NodeAccess {
  std::string path;
  int error = 0;  ///< errno
  unsigned mode = 0;
  unsigned group_id = 0;
  std::optional<std::string> group;
  bool is_member_now = false;        ///< this process has the node's group
  bool is_member_on_record = false;  ///< the group database gives it to the user
};

/// Whose OpenCL driver it is.
enum class DriverVendor { nvidia, amd, intel, mesa, mali, pocl, other };

/// Whether the loader will try a driver and, if not, why not.
enum class IcdState {
  registered,
  stray_bytes,
  empty_file,
  unreadable_file,
  dangling_link,
  special_file,
  disabled,  ///< in Windows' Vendors key
  misnamed_file,
  in_ignored_variable,
  in_ignored_directory,
  unregistered
};

struct Driver {
  DriverVendor vendor = DriverVendor::other;
  IcdState icd_state = IcdState::registered;
  std::string library;  ///< as its registration means it; may be empty
  std::string origin;   ///< the file or variable that names it; empty if none does
  std::string bytes;    ///< of that file
  std::optional<devices::Probe> alone;
  bool is_for_another_processor = false;
  bool is_file_missing = false;                   ///< on Windows, whose error does not tell
  std::vector<std::string> missing_dependencies;  ///< likewise
  std::optional<devices::Probe> elsewhere;  ///< a like-named library that exists, if this does not
};

/// The checked kernel on one device.
struct SmokeTest {
  Result result;
  std::optional<Finding> failure;
  std::optional<os::EnvironmentChanges> passes_with;  ///< a change that made it pass
  bool passes_unoptimised = false;
};

/// About one API. That about CUDA has no loader and no drivers.
struct Evidence {
  HostEnvironment host;
  std::vector<os::PciGpu> gpus;
  std::set<std::string> off_the_bus;  ///< addresses among them
  std::vector<GpuReadings> readings;  ///< taken only if a card of NVIDIA's driver is missing
  std::vector<os::PlatformGpu> platform_gpus;
  std::vector<NodeAccess> nodes;
  std::vector<os::Adapter> adapters;  ///< on Windows
  std::optional<devices::Loader> loader;
  std::string loader_error;
  std::vector<devices::Loader> other_loaders;
  devices::Registry registry;
  std::vector<Driver> drivers;
  std::vector<Device> devices;              ///< those that gpucheck can reach
  std::vector<Finding> discovery_faults;    ///< from loading the drivers together
  std::vector<devices::Probe> experiments;  ///< each with one change to the environment
  std::map<DeviceId, SmokeTest> trials;     ///< empty if no kernel was run
  std::optional<devices::Probe> cuda;       ///< what any CUDA program sees
};

}  // namespace gpucheck::doctor
