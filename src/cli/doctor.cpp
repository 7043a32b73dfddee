#include "gpucheck/doctor/doctor.hpp"

#include <memory>

#include "command.hpp"
#include "device_options.hpp"
#include "gpucheck/render/text.hpp"
#include "quantities.hpp"

namespace gpucheck::cli {
namespace {

void examine(const Context& context, const devices::Wish& wish) {
  if (wish.has(kHostId))
    refuse({"--device", kHostId}, "doctor examines OpenCL; give gpu, cpu, all or an id");
  Report& report = context.report;
  const devices::Survey survey = survey_devices(context, false);
  report.findings = survey.faults;  // in case time runs out before there is more to say
  doctor::Evidence evidence =
      doctor::gather(context.supervisor, context.options.sysroot, survey, wish);
  const auto conclude = [&] {
    doctor::Diagnosis diagnosis = doctor::diagnose(evidence, wish);
    report.status = diagnosis.status;
    report.chains = std::move(diagnosis.chains);
    report.findings = std::move(diagnosis.findings);
  };
  try {
    doctor::run_trials(context.supervisor, wish, evidence, report);
  } catch (const worker::Stopped&) {
    conclude();  // with what is known so far
    throw;
  }
  conclude();
}

Action configure_doctor(CLI::App& app) {
  auto wish = std::make_shared<devices::Wish>();
  add_device_options(app, *wish, "gpu");
  return [wish](const Context& context) { examine(context, *wish); };
}

}  // namespace

Command doctor_command() {
  return {"doctor", "Why does it not work, and what do I type to mend it?",
          "  gpucheck doctor                the first broken link of each GPU\n"
          "  gpucheck doctor --verbose      every link, also where all is well\n"
          "  gpucheck doctor --device cpu   the same for OpenCL on the CPU\n",
          configure_doctor, render::doctor_text};
}

}  // namespace gpucheck::cli
