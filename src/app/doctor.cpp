#include "gpucheck/doctor/doctor.hpp"

#include "context.hpp"
#include "cuda_trial.hpp"
#include "health_check.hpp"

namespace gpucheck::app {
namespace {

using Diagnose = doctor::Diagnosis (*)(const doctor::Evidence&, const devices::DeviceFilter&);

// Runs the trials of one API, and adds what is known of it to the report, also if they are stopped.
void examine(const Context& context, doctor::Evidence evidence, Diagnose judge,
             const devices::DeviceFilter& filter, DoctorPayload& payload) {
  Report& report = context.report;
  Report trials{.devices = report.devices};
  const auto conclude = [&] {
    const doctor::Diagnosis diagnosis = judge(evidence, filter);
    escalate(report, diagnosis.status);
    report.results.insert(report.results.end(), trials.results.begin(), trials.results.end());
    payload.chains.insert(payload.chains.end(), diagnosis.chains.begin(), diagnosis.chains.end());
    if (!evidence.cuda) {
      report.findings = diagnosis.findings;
      return;
    }
    for (const Finding& finding : diagnosis.findings) add_once(report, finding);
    record_cuda(context, report, diagnosis);
  };
  try {
    doctor::run_trials(context.supervisor, filter, evidence, trials);
  } catch (const worker::Stopped&) {
    conclude();
    throw;
  }
  conclude();
}

}  // namespace

std::vector<Finding> diagnose(const Context& context, const devices::DeviceFilter& filter,
                              DoctorPayload& payload) {
  CudaTrial cuda(context, filter);
  const Discoveries found = discover_devices(context, filter, false);
  if (found.opencl) {
    const devices::DeviceFilter part = filter.part_for(Api::opencl);
    context.report.findings =
        found.opencl->faults;  // in case time runs out before there is more to say
    examine(context, doctor::gather(context.supervisor, context.sysroot, *found.opencl, part),
            doctor::diagnose, part, payload);
  }
  if (found.cuda) {
    examine(context, doctor::gather_for_cuda(context.supervisor, context.sysroot, *found.cuda),
            doctor::diagnose_cuda, filter.part_for(Api::cuda), payload);
  }
  cuda.start(devices::select(context.report.devices, filter, {}).targets);
  cuda.conclude(&payload.chains);
  record_apis(context, filter);
  return found.opencl ? found.opencl->faults : std::vector<Finding>();
}

Report doctor(const Invocation& invocation, const devices::DeviceFilter& filter) {
  return execute(invocation, DoctorPayload(), [&](const Context& context, DoctorPayload& payload) {
    HealthCheck(context, filter).around([&] { diagnose(context, filter, payload); });
  });
}

}  // namespace gpucheck::app
