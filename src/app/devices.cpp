#include <algorithm>

#include "context.hpp"
#include "gpucheck/doctor/doctor.hpp"
#include "gpucheck/model/arguments.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/telemetry/monitor.hpp"

namespace gpucheck::app {
namespace {

// The first of doctor's errors that the report does not hold yet.
void add_leading_finding(const Context& context, const devices::Discovery& discovery,
                         const devices::DeviceFilter& filter) {
  std::vector<Finding>& known = context.report.findings;
  const auto evidence = doctor::gather(context.supervisor, context.sysroot, discovery, filter);
  for (const Finding& finding : doctor::diagnose(evidence, filter).findings) {
    const auto is_same = [&](const Finding& other) { return other.cause == finding.cause; };
    if (finding.severity == Severity::error && std::ranges::none_of(known, is_same)) {
      return known.push_back(finding);
    }
  }
}

// Adds what is missing to the report, and says whether its cause is worth looking for.
bool note_missing(const Context& context, const devices::DeviceFilter& filter,
                  const std::vector<Device>& shown) {
  std::vector<Device> available = shown;
  available.push_back(device_of(context.report, kHostId));
  const auto missing = devices::select(available, filter, {}).missing;
  for (const Finding& finding : missing) fail(context.report, Status::no_device, finding);
  const bool is_mistyped =
      !missing.empty() && missing[0].code == Code::unknown_device && !shown.empty();
  return !missing.empty() && !is_mistyped;
}

void judge_opencl(const Context& context, const devices::Discovery& discovery,
                  const devices::DeviceFilter& filter) {
  Report& report = context.report;
  // Nobody knows what a broken driver would have shown, so it counts wherever that could matter.
  const bool counts =
      !devices::select(report.devices, filter, {}).missing.empty() || filter.needs_every_driver();
  for (Finding fault : discovery.faults) {
    fault.severity = counts ? Severity::error : Severity::warning;
    if (counts) escalate(report, Status::driver_failure);
    report.findings.push_back(std::move(fault));
  }
  if (note_missing(context, filter, discovery.inventory.devices))
    add_leading_finding(context, discovery, filter);
}

void judge_cuda(const Context& context, const devices::Probe& probe,
                const devices::DeviceFilter& filter) {
  if (!note_missing(context, filter, probe.inventory.devices)) return;
  const auto diagnosis = doctor::diagnose_cuda(
      doctor::gather_for_cuda(context.supervisor, context.sysroot, probe), filter);
  escalate(context.report, diagnosis.status);
  add_once(context.report, diagnosis.findings.at(0));
  if (std::holds_alternative<CheckPayload>(context.report.payload))
    record_cuda(context, {}, diagnosis);
}

// Where both APIs are asked for, each of NVIDIA's cards must have both.
void require_both_apis(Report& report) {
  for (const Device& device : report.devices) {
    const auto is_twin = [&](const Device& other) {
      return other.id.api != device.id.api && is_same_card(device, other);
    };
    if (device.type != DeviceType::gpu || !contains(device.vendor.value_or(""), "NVIDIA") ||
        std::ranges::any_of(report.devices, is_twin))
      continue;
    fail(report, Status::no_device,
         unseen_card_finding(device.id.api == Api::cuda ? Api::opencl : Api::cuda,
                             device.pci_address, Severity::error));
  }
}

}  // namespace

Discoveries discover_devices(const Context& context, const devices::DeviceFilter& filter,
                             bool with_properties) {
  if (filter.api == devices::ApiChoice::cuda && (filter.platform || filter.has(DeviceType::cpu)))
    throw_usage_error({"--api", "cuda"},
                      filter.platform
                          ? "CUDA has no platforms; leave out -p"
                          : "CUDA has only GPUs; for the CPU, give --device host or --api all");
  Report& report = context.report;
  report.devices = {devices::host_device(context.sysroot)};
  report.omits_devices = true;
  // `all` are the APIs that this machine should have.
  devices::DeviceFilter by_id = filter;
  by_id.api.reset();
  const bool wants_cuda =
      filter.uses(Api::cuda) && (filter.api != devices::ApiChoice::all || by_id.uses(Api::cuda) ||
                                 os::has_nvidia_gpu(context.sysroot));

  Discoveries found;
  devices::Probes probes(context.supervisor);
  const devices::Probe* cuda =
      wants_cuda ? &probes.start({.with_properties = with_properties, .api = Api::cuda}) : nullptr;
  const auto add = [&](const backend::Inventory& inventory) {
    report.omits_devices = false;
    report.devices.insert(report.devices.end() - 1, inventory.devices.begin(),
                          inventory.devices.end());
  };
  if (filter.uses(Api::opencl)) {
    found.opencl = devices::discover(context.supervisor, with_properties);
    report.platforms = found.opencl->inventory.platforms;
    add(found.opencl->inventory);
  }
  if (cuda != nullptr) {
    context.supervisor.begin("Looking for CUDA");
    probes.wait(*cuda);
    found.cuda = *cuda;
    add(cuda->inventory);
    devices::mark_repeated_cards(report.devices);
  }
  return found;
}

Targets find_targets(const Context& context, const devices::DeviceFilter& filter,
                     devices::Baseline baseline, bool with_properties) {
  if (!filter.needs_driver() && filter.is_narrowed()) {
    throw_usage_error({"--device", "host"}, "the host is on no platform; leave out -p and -d");
  }
  const Discoveries found = discover_devices(context, filter, with_properties);
  // With the host beside it, `all` is met whatever the drivers show.
  const auto part_for = [&](Api api) {
    devices::DeviceFilter part = filter.part_for(api);
    if (filter.has(kHostId)) part.selectors.emplace_back(kHostId);
    return part;
  };
  if (found.opencl) judge_opencl(context, *found.opencl, part_for(Api::opencl));
  if (found.cuda) judge_cuda(context, *found.cuda, part_for(Api::cuda));
  if (found.opencl && found.cuda && filter.api == devices::ApiChoice::all &&
      filter.wants_every_gpu() && context.report.status == Status::pass)
    require_both_apis(context.report);
  return devices::select(context.report.devices, filter, baseline).targets;
}

void refuse_shared_exclusive_card(const Targets& targets) {
  for (const devices::Target& target : targets) {
    const auto is_twin = [&](const devices::Target& other) {
      return other.device.id == target.device.same_as;
    };
    if (target.device.compute_mode == ComputeMode::exclusive_process &&
        std::ranges::any_of(targets, is_twin))
      throw UsageError(label_of(target.device) +
                       " takes one process at a time; give one --api, and then the other");
  }
}

void note_missing_gpu(const devices::DeviceFilter& filter, Report& report) {
  if (!filter.has(devices::AllDevices()) || filter.has(DeviceType::gpu) || count_gpus(report) > 0)
    return;
  for (Finding& finding : devices::select(report.devices, {{DeviceType::gpu}}, {}).missing) {
    finding.severity = Severity::warning;
    finding.fix = "If there should be one, this says why not:\n$ gpucheck doctor";
    report.findings.push_back(std::move(finding));
  }
}

bool counts_every_card(const devices::DeviceFilter& filter, const Report& report) {
  return filter.wants_every_gpu() &&
         !devices::has_all_assigned_gpus(os::environment(), report.devices);
}

void note_lost_gpus(const std::vector<GpuReadings>& gpus, const devices::DeviceFilter& filter,
                    Report& report) {
  for (const GpuReadings& gpu : gpus) {
    if (gpu.state != GpuState::lost) continue;
    Finding finding = lost_gpu_finding(gpu.pci_address, kUnreachable);
    if (counts_every_card(filter, report)) {
      escalate(report, Status::driver_failure);
    } else {
      finding.severity = Severity::warning;
    }
    add_once(report, std::move(finding));
  }
}

void look_for_lost_gpus(const Context& context, const devices::DeviceFilter& filter) {
  if (!filter.may_be_gpu()) return;
  note_lost_gpus(telemetry::Monitor(context.supervisor, context.sysroot).sample(), filter,
                 context.report);
}

Report list(const Invocation& invocation, const devices::DeviceFilter& filter,
            bool with_properties) {
  return execute(invocation, ListPayload(), [&](const Context& context, ListPayload&) {
    const auto targets = find_targets(context, filter, devices::Baseline::host, with_properties);
    // What was asked for, or everything if that is not there.
    if (targets.empty()) return;
    Report& report = context.report;
    const std::size_t gpus = count_gpus(report);
    std::erase_if(report.devices, [&](const Device& device) {
      return std::ranges::none_of(targets, [&](const devices::Target& target) {
        return target.requested && target.device.id == device.id;
      });
    });
    if (filter.selectors == std::vector<devices::Selector>{devices::AllDevices()} &&
        !filter.is_narrowed())
      return;
    report.omits_devices = report.omits_devices || count_gpus(report) < gpus;
    std::erase_if(report.platforms, [&](const Platform& platform) {
      return std::ranges::none_of(report.devices, [&](const Device& device) {
        return device.id.api == Api::opencl && device.id.platform == platform.index;
      });
    });
  });
}

}  // namespace gpucheck::app
