#pragma once

// Everything that doctor has seen, as plain data. Gathering it touches the machine; the rules that
// read it do not.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <set>
#include "gpucheck/model/card.hpp"
#include "gpucheck/apis/probe.hpp"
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

/// The checked kernel on one device.
struct SmokeTest {
  Result result;
  std::optional<Finding> failure;
  std::optional<os::EnvironmentChanges> passes_with;  ///< a change that made it pass
  bool passes_unoptimised = false;
};

/// What is known of the machine and of one API. An API may extend it with evidence of its own.
struct Evidence {
  Api api;
  HostEnvironment host;
  std::vector<Card> cards;            ///< that this API could drive, with every API's devices
  std::vector<os::PciGpu> gpus;       ///< the same on the bus, and chips that only drive a display
  std::set<std::string> off_the_bus;  ///< addresses among them
  std::vector<GpuReadings> readings;  ///< taken only if a card of NVIDIA's driver is missing
  std::vector<os::PlatformGpu> platform_gpus;
  std::vector<NodeAccess> nodes;
  std::vector<os::Adapter> adapters;  ///< on Windows

  apis::Probe probe;                             ///< what any program of this API sees
  std::vector<os::LoadResult> nvidia_libraries;  ///< of this API, to hold against the kernel module
  std::vector<Device> devices;                   ///< those that gpucheck can reach through it
  std::vector<Finding> discovery_faults;         ///< from loading its drivers together
  std::vector<apis::Probe> experiments;          ///< each with one change to the environment
  std::map<DeviceId, SmokeTest> smoke_tests;     ///< empty if no kernel was run
};

}  // namespace gpucheck::doctor
