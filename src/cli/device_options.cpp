#include "device_options.hpp"

#include <algorithm>
#include <memory>

#include "flags.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::cli {

namespace {

// The first of doctor's errors that the report does not hold yet.
void add_leading_finding(const Context& context, const devices::Survey& survey,
                         const devices::Wish& wish) {
  std::vector<Finding>& known = context.report.findings;
  const auto evidence = doctor::gather(context.supervisor, context.options.sysroot, survey, wish);
  for (const Finding& finding : doctor::diagnose(evidence, wish).findings) {
    const auto is_same = [&](const Finding& other) { return other.cause == finding.cause; };
    if (finding.severity == Severity::error && std::none_of(known.begin(), known.end(), is_same)) {
      return known.push_back(finding);
    }
  }
}

}  // namespace

void add_device_options(CLI::App& app, devices::Wish& wish, const DeviceChoice& choice) {
  constexpr unsigned kMostIndex = 9999;
  const std::string kinds = choice.offers_host ? "gpu, cpu, all, host" : "gpu, cpu, all";
  wish.names = {choice.usual};
  app.option_defaults()->group("Devices");
  add_value(app, "--device", "WHICH",
            kinds + " or an id such as 1:0;\nmay be repeated (default: " +
                (choice.usual_in_words.empty() ? choice.usual : choice.usual_in_words) + ')',
            [&wish, choice, kinds, is_first = std::make_shared<bool>(true)](Argument argument) {
              const std::string name = lower_case(trimmed(argument.value));
              if (name == kHostId && !choice.offers_host)
                refuse(argument,
                       "this command is about OpenCL devices; give " + kinds + " or an id");
              if (name != "gpu" && name != "cpu" && name != "all" && name != kHostId &&
                  !parse_device_id(name)) {
                refuse(argument, "give " + kinds + " or an id from `gpucheck list`, such as 1:0");
              }
              if (std::exchange(*is_first, false)) wish.names.clear();
              if (std::count(wish.names.begin(), wish.names.end(), name) == 0) {
                wish.names.push_back(name);
              }
            });
  add_value(app, "-p,--platformId", "N", "Only devices of this platform", [&](Argument argument) {
    wish.platform = static_cast<unsigned>(parse_count(argument, 0, kMostIndex));
  });
  add_value(app, "-d,--deviceId", "N", "Only devices with this index in theirs",
            [&](Argument argument) {
              wish.device = static_cast<unsigned>(parse_count(argument, 0, kMostIndex));
            });
}

devices::Survey survey_devices(const Context& context, bool with_properties) {
  devices::Survey survey = devices::survey(context.supervisor, with_properties);
  context.report.omits_devices = false;
  context.report.platforms = survey.inventory.platforms;
  context.report.devices = survey.inventory.devices;
  context.report.devices.push_back(devices::host_device(context.options.sysroot));
  return survey;
}

std::vector<devices::Target> find_targets(const Context& context, const devices::Wish& wish,
                                          devices::Baseline baseline, bool with_properties) {
  if (!wish.needs_opencl() && wish.is_narrowed()) {
    refuse({"--device", kHostId}, "the host is on no platform; leave out -p and -d");
  }
  Report& report = context.report;
  report.devices = {devices::host_device(context.options.sysroot)};
  report.omits_devices = true;
  const devices::Survey survey =
      wish.needs_opencl() ? survey_devices(context, with_properties) : devices::Survey();
  const devices::Selection selection = devices::select(report.devices, wish, baseline);

  // Nobody knows what a broken driver would have shown, so it counts wherever that could matter.
  const bool counts = !selection.missing.empty() || wish.needs_every_driver();
  for (Finding fault : survey.faults) {
    fault.severity = counts ? Severity::error : Severity::warning;
    if (counts) escalate(report, Status::driver_failure);
    report.findings.push_back(std::move(fault));
  }
  for (const Finding& finding : selection.missing) {
    escalate(report, Status::no_device);
    report.findings.push_back(finding);
  }
  const bool is_mistyped = !selection.missing.empty() &&
                           selection.missing[0].code == "unknown_device" &&
                           !survey.inventory.devices.empty();
  if (!selection.missing.empty() && !is_mistyped) add_leading_finding(context, survey, wish);
  return selection.targets;
}

void note_missing_gpu(const devices::Wish& wish, Report& report) {
  if (!wish.has("all") || wish.has("gpu")) return;
  for (Finding& finding : devices::select(report.devices, {{"gpu"}}, {}).missing) {
    finding.severity = Severity::warning;
    finding.fix = "If there should be one, this says why not:\n$ gpucheck doctor";
    report.findings.push_back(std::move(finding));
  }
}

}  // namespace gpucheck::cli
