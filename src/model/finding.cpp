#include "gpucheck/model/finding.hpp"

#include <array>

namespace gpucheck {

std::string_view name_of(Severity severity) {
  return std::array{"error", "warning", "note"}.at(static_cast<std::size_t>(severity));
}

std::string_view name_of(Certainty certainty) {
  return certainty == Certainty::proven ? "proven" : "suspected";
}

Finding wrong_result_finding(const std::string& label, const std::string& reason) {
  return {.code = "wrong_result",
          .cause = label + " computed a wrong result.",
          .evidence = {reason},
          .fix =
              "Run it again. The same error each time points to the driver or its compiler: "
              "try another version, and no compiler options of your own. Changing errors point "
              "to the hardware: undo any overclocking, and check cooling and power."};
}

}  // namespace gpucheck
