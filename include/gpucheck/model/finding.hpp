#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <map>
#include "gpucheck/model/device.hpp"
#include "gpucheck/model/finding_codes.hpp"

namespace gpucheck {

enum class Severity { error, warning, note };
enum class Certainty { proven, suspected };

std::string_view name_of(Severity severity);
std::string_view name_of(Certainty certainty);

/// An error, warning or note, with its evidence and its fix.
struct Finding {
  FindingCode code;
  Severity severity = Severity::error;
  Certainty certainty = Certainty::proven;
  std::string cause;
  std::vector<std::string> evidence;
  std::optional<std::string> fix;  ///< lines that start with "$ " are commands
  std::optional<DeviceId> device;
  /// The fix, where that is only a change of environment; not saved. A variable without a value is
  /// unset.
  std::map<std::string, std::optional<std::string>> environment_fix;
  /// What it is about, such as a card's address, a library or a variable; not saved. If this is
  /// empty, it is about `device`.
  std::string subject;
};

/// Adds the finding unless there is one with the same code and subject. In that case it keeps the
/// more severe of the two.
void add_once(std::vector<Finding>& findings, Finding finding);

/// For a device, named by `label`, whose result failed a check.
Finding wrong_result_finding(const std::string& label, const std::string& reason);

inline constexpr const char* kCoolingAdvice = "Check the fans, the dust and the airflow.";
inline constexpr const char* kPowerAdvice = "Check the power supply and the card's power cables.";

inline constexpr const char* kUnreachable = "the driver cannot communicate with the GPU";

/// For a card that no longer responds. Its address may be unknown, and is then empty.
Finding lost_gpu_finding(const std::string& pci_address, const std::string& evidence);

/// The steps from the hardware to a verified result, in order.
enum class ChainLink {
  kernel_driver,
  device_nodes,
  loader,
  registration,
  library,
  version,
  initialisation,
  platform,
  device,
  context,
  build,
  launch,
  result
};

/// "kernel_driver".
std::string_view name_of(ChainLink link);

struct LinkState {
  ChainLink link = ChainLink::kernel_driver;
  bool holds = true;
  std::string detail;
};

/// The steps checked for one GPU or driver, up to the first that fails.
struct Chain {
  std::string subject;
  std::optional<std::string> pci_address;
  std::optional<DeviceId> device;
  std::vector<LinkState> links;        ///< never empty; links that do not apply are left out
  std::optional<FindingCode> finding;  ///< the code that explains the broken link
  Api api = kPlatformApi;
  std::optional<Severity> severity;  ///< how much the broken link matters

  [[nodiscard]] bool works() const { return links.back().holds; }
};

}  // namespace gpucheck
