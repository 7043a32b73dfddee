// Which toolkits a listed CUDA device supports, and why it fails its smoke test.

#include <fmt/format.h>

#include "gpucheck/doctor/advice.hpp"
#include "gpucheck/hardware/toolkits.hpp"
#include "rules.hpp"

namespace gpucheck::doctor::cuda {
namespace {

Fault busy_card(const HostEnvironment& host, const Device& device) {
  const std::string card = "nvidia-smi -i " + device.pci_address.value_or("0");
  if (device.compute_mode == ComputeMode::prohibited) {
    return fault_at(ChainLink::context, Code::device_busy, true,
                    "The card's compute mode prohibits all programs.",
                    {"its compute mode is prohibited"},
                    "If that is not intended, an administrator can reset the compute mode:\n" +
                        as_root(host, card + " -c DEFAULT"));
  }
  const bool is_exclusive = device.compute_mode == ComputeMode::exclusive_process;
  return fault_at(
      ChainLink::context, Code::device_busy, is_exclusive,
      is_exclusive ? "Another program holds the card exclusively."
                   : "The card is busy or unavailable.",
      {fmt::format("its compute mode is {}",
                   name_of(device.compute_mode.value_or(ComputeMode::shared)))},
      "Wait for that program, or use another card. To see which process holds the card:\n$ " +
          card + " -q -d COMPUTE,PIDS");
}

}  // namespace

std::optional<Fault> explain_failure(const Evidence& evidence, const Device& device,
                                     const SmokeTest& test, ChainLink link) {
  const HostEnvironment& host = evidence.host;
  if (test.passes_with) {
    Fault fault = fixed_by(evidence, *test.passes_with, device, link);
    if (!fault.finding.subject.starts_with("CUDA_DISABLE_")) return fault;
    fault.finding.cause = fault.finding.subject + " disables the JIT compiler.";
    fault.finding.evidence.emplace_back(
        "while it is set, only programs with machine code for this GPU's architecture can run");
    return fault;
  }
  switch (test.result.error_kind) {
    case DriverErrorKind::device_unavailable:
      return busy_card(host, device);
    case DriverErrorKind::out_of_memory:
      return fault_at(link, Code::out_of_memory, false, "The card has no memory free for CUDA.", {},
                      "Close programs that use GPU memory. To list them:\n$ gpucheck watch");
    case DriverErrorKind::compiler_missing:
      return fault_at(link, Code::compiler_incomplete, true,
                      "The driver's PTX compiler is missing.", {}, restore_ptx_compiler(host));
    default:
      return std::nullopt;
  }
}

std::optional<Finding> note_on_toolkits(const Evidence& evidence, const Device& device) {
  using hardware::cuda_version_text;
  const auto card = hardware::toolkits_for(device.architecture.value_or(""));
  const unsigned driver = evidence.probe.inventory.driver.version;
  if (!card || driver < card->first) return std::nullopt;
  const unsigned last = std::min(driver, card->last.value_or(driver));
  Finding note{
      Code::cuda_toolkits,
      Severity::note,
      Certainty::proven,
      fmt::format("{} ({}) and this driver support CUDA toolkits {} to {}.", device.name,
                  *device.architecture, cuda_version_text(card->first), cuda_version_text(last)),
      {"a program built with an older toolkit runs if it includes PTX"}};
  note.subject = device.name;
  constexpr unsigned kFirstCompatibleWithinMajor = 11000;
  if (card->last && *card->last <= driver) {
    note.evidence.emplace_back("later toolkits no longer support this card");
  } else if (driver >= kFirstCompatibleWithinMajor) {
    note.evidence.push_back(fmt::format(
        "a program built with a later {}.x toolkit runs if it includes machine code for {}",
        driver / 1000, *device.architecture));
  }
  return note;
}

}  // namespace gpucheck::doctor::cuda
