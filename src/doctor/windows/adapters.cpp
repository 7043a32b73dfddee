// Diagnoses a card and its driver from Device Manager's error codes.

#include "gpucheck/doctor/windows/rules.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::doctor {
namespace {

constexpr unsigned kNotConfigured = 1;
constexpr unsigned kLacksResources = 12;
constexpr unsigned kDisabled = 22;
constexpr unsigned kNoDriver = 28;
constexpr unsigned kDisabledByFirmware = 29;
constexpr unsigned kReportedFailure = 43;

}  // namespace

std::optional<Fault> machine_fault(const Evidence& evidence, const os::PciGpu& gpu) {
  const os::Adapter* adapter = adapter_of(evidence, gpu);
  if (adapter == nullptr || (adapter->is_working() && !adapter->needs_restart)) return std::nullopt;
  const unsigned problem = adapter->problem;
  const auto fault = [&](Code code, std::string cause, std::string fix) {
    return fault_at(ChainLink::kernel_driver, code, true, std::move(cause),
                    {fmt::format("Device Manager lists it as \"{}\"{}", adapter->name,
                                 problem != 0 ? fmt::format(", with code {}", problem) : "")},
                    std::move(fix));
  };
  const std::string install = install_driver(gpu.vendor());
  if (problem == kDisabled)
    return fault(Code::adapter_disabled, "The card is disabled in Device Manager.",
                 "Unless that is intended: right-click Start, open Device Manager, then Display "
                 "adapters, right-click the card and choose Enable device.");
  if (problem == kDisabledByFirmware)
    return fault(Code::adapter_disabled, "The computer's firmware has disabled the card.",
                 "Enable it in the BIOS or UEFI setup.");
  if (adapter->needs_restart)
    return fault(Code::restart_pending, "The card's driver is waiting for a restart.",
                 "Choose Restart in the Start menu; Shut down does not have the same effect.");
  if (problem == kLacksResources)
    return fault(Code::adapter_problem,
                 "Windows cannot find enough free resources for the card (code 12).",
                 "In Device Manager, the card's Resources tab names any device that it conflicts "
                 "with. If there is none, "
                 "look for \"Above 4G Decoding\" in the BIOS or UEFI setup. Have your BitLocker "
                 "recovery key at hand before you change anything there.");
  if (adapter->has_basic_driver())
    return fault(Code::basic_display_adapter,
                 "The card runs as Microsoft Basic Display Adapter, which cannot compute.",
                 install);
  if (problem == 0 || problem == kNotConfigured || problem == kNoDriver)
    return fault(Code::kernel_driver_missing, "The card has no driver.", install);
  return fault(
      Code::adapter_problem,
      problem == kReportedFailure
          ? "Windows has stopped the card, because its driver reported a failure (code 43)."
          : fmt::format("Windows cannot start the card (code {}).", problem),
      fmt::format("Restart Windows. If the error persists: {}\nIf it still persists, the card, its "
                  "seating or its power supply may be at fault.",
                  install));
}

std::optional<Fault> remote_session_fault(const Evidence& evidence) {
  if (!evidence.host.is_remote_session) return std::nullopt;
  return fault_at(
      ChainLink::device, Code::remote_session, false,
      "Remote Desktop may hide the card from this session.",
      {"this is a remote session", "the driver loads, but lists no device for the card"},
      "Run gpucheck in a local session. If the card works there, update its driver, or ask for "
      "the policy \"Use hardware graphics adapters for all Remote Desktop Services sessions\".");
}

}  // namespace gpucheck::doctor
