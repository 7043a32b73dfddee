// Why CUDA shows no device for a card.

#include "../vendors.hpp"
#include "gpucheck/model/text.hpp"
#include "rules.hpp"

namespace gpucheck::doctor {
namespace {

std::optional<Fault> nvcuda_fault(const devices::Probe& probe) {
  if (!probe.loader || probe.loader->has_symbol) return std::nullopt;
  const std::string error = probe.loader->error.value_or("nvcuda.dll has no cuInit");
  const bool is_missing = error.ends_with("(error 126)");  // ERROR_MOD_NOT_FOUND
  return fault_at(
      Link::library, is_missing ? Code::driver_not_installed : Code::library_damaged, true,
      is_missing ? "nvcuda.dll, the driver's library for CUDA, is missing."
                 : "nvcuda.dll cannot be used.",
      {error},
      "It comes with the graphics driver; do not take it from a site that offers DLLs. " +
          install_driver(DriverVendor::nvidia));
}

std::optional<Fault> start_fault(const Evidence& evidence) {
  const devices::Probe& probe = *evidence.cuda;
  const std::string reinstall =
      "Restart Windows. If that does not help: " + install_driver(DriverVendor::nvidia);
  if (probe.failure) {
    Fault fault{probe.loader ? Link::initialisation : Link::library,
                worker::finding_for(*probe.failure, "CUDA")};
    if (probe.failure->cause == worker::Failure::Cause::hang && probe.waited < devices::kProvenHang)
      fault.finding.certainty = Certainty::suspected;
    fault.finding.fix = reinstall;
    return fault;
  }
  const backend::CudaDriver& driver = probe.inventory.cuda;
  if (!driver.init_error || driver.init_error_kind == DriverErrorKind::no_device)
    return std::nullopt;
  if (driver.init_error_kind == DriverErrorKind::driver_mismatch)
    return fault_at(Link::version, Code::kernel_driver_mismatch, true,
                    "nvcuda.dll and the running driver are of different versions.",
                    {*driver.init_error}, reinstall);
  if (driver.init_error_kind == DriverErrorKind::out_of_memory)
    return fault_at(Link::initialisation, Code::out_of_memory, false,
                    "CUDA has too little memory to start.", {*driver.init_error},
                    free_device_memory());
  return fault_at(Link::initialisation, Code::driver_error, true, "CUDA does not start.",
                  {*driver.init_error}, reinstall);
}

}  // namespace

Fault cuda_device_absent(const Evidence& evidence, const os::PciGpu* gpu) {
  Walk walk{.fault = gpu != nullptr ? adapter_fault(evidence, *gpu) : std::nullopt};
  if (!walk.fault)
    find_environment_fix(
        evidence, [&](const Device& device) { return gpu == nullptr || is_card(device, *gpu); },
        walk);
  if (!walk.fault) walk.fault = nvcuda_fault(*evidence.cuda);
  if (!walk.fault) walk.fault = start_fault(evidence);
  if (!walk.fault) walk.fault = remote_session_fault(evidence);
  return walk.fault.value_or(
      fault_at(Link::device, Code::driver_has_no_device, false, "CUDA does not show the card.",
               {evidence.cuda->inventory.cuda.init_error.value_or("cuInit succeeds")},
               install_driver(DriverVendor::nvidia)));
}

}  // namespace gpucheck::doctor
