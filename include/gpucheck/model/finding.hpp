#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucheck {

enum class Severity { error, warning, note };
enum class Certainty { proven, suspected };

std::string_view name_of(Severity severity);
std::string_view name_of(Certainty certainty);

/// Something the user should know, with what was seen and what to do about it.
struct Finding {
  std::string code;  ///< stable; docs/troubleshooting.md lists them
  Severity severity = Severity::error;
  Certainty certainty = Certainty::proven;
  std::string cause;
  std::vector<std::string> evidence;
  std::optional<std::string> fix;  ///< lines that start with "$ " are commands
  std::optional<std::string> device;
};

/// For a device, named by `label`, whose result failed a check.
Finding wrong_result_finding(const std::string& label, const std::string& reason);

}  // namespace gpucheck
