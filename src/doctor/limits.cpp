#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/model/units.hpp"

namespace gpucheck::doctor {

void allow_for_address_space_limit(std::uint64_t limit_bytes, std::vector<Finding>& findings) {
  // A driver that cannot map memory crashes, returns an arbitrary error, or lists no device.
  constexpr std::array kSymptoms = {
      Code::driver_error,         Code::driver_crashed,  Code::driver_exited,
      Code::driver_hung,          Code::driver_conflict, Code::driver_has_no_device,
      Code::gpu_unsupported,      Code::out_of_memory,   Code::compiler_incomplete,
      Code::library_not_mappable, Code::library_damaged, Code::loader_missing,
      Code::system_error};
  std::optional<Severity> worst;
  for (Finding& finding : findings) {
    if (std::ranges::none_of(kSymptoms, [&](Code code) { return finding.code == code; })) continue;
    worst = std::min(worst.value_or(finding.severity), finding.severity);
    finding.certainty = Certainty::suspected;
    finding.fix.reset();
  }
  if (!worst) return;
  const auto first_other = std::ranges::find_if(findings, [&](const Finding& finding) {
    return finding.severity >= *worst && finding.code != Code::usage_error;
  });
  findings.insert(
      first_other,
      {Code::address_space_limited,
       *worst,
       Certainty::suspected,
       fmt::format("A limit of {} on virtual address space is the likely cause.",
                   bytes_text(limit_bytes)),
       {"drivers and their compilers reserve far more address space than the memory they use"},
       "Run from a shell or job without that limit. Both commands must print unlimited:\n$ ulimit "
       "-v\n$ ulimit -d"});
}

}  // namespace gpucheck::doctor
