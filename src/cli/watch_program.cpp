#include <fmt/format.h>

#include <set>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/foreground.hpp"
#include "gpucheck/os/pci.hpp"
#include "gpucheck/telemetry/attribution.hpp"
#include "gpucheck/telemetry/monitor.hpp"
#include "output.hpp"
#include "watching.hpp"

namespace gpucheck::cli {
namespace {

// A GPU that no source covers might have been used unseen.
void allow_for_unwatched_gpus(const Context& context, const std::vector<GpuReadings>& watched,
                              CommandUse& use) {
  if (use.used_gpu != false) return;
  if (watched.empty()) use.reason = "this machine has no GPU with sensors";
  for (const os::PciGpu& card : os::pci_gpus(context.options.sysroot)) {
    // Where NVML works, a card that it leaves out is one that this container or job may not use.
    const bool is_covered =
        std::any_of(watched.begin(), watched.end(), [&](const GpuReadings& gpu) {
          return gpu.pci_address == card.address || (gpu.uuid && card.driver == "nvidia");
        });
    if (!card.can_compute() || !card.driver || card.is_passed_through() || is_covered) continue;
    use.used_gpu.reset();
    use.reason = fmt::format("the GPU at {} ({}) has no sensors that can be read", card.address,
                             *card.driver);
  }
}

}  // namespace

void watch_program(const Context& context, const WatchOptions& options) {
  const std::vector<std::string>& command = *context.options.trailing;
  context.ending.manner = Ending::Manner::beside_command;
  telemetry::Monitor monitor(context.supervisor, context.options.sysroot);
  const auto before = monitor.sample();
  // The driver may list a process for a moment after it has gone.
  std::set<int> tree;
  telemetry::Attribution attribution(before, [&](int pid) {
    if (!tree.contains(pid) && os::Foreground::is_descendant(pid)) tree.insert(pid);
    return tree.contains(pid);
  });

  std::optional<os::Foreground> program;
  const auto start = Clock::now();
  try {
    program.emplace(command);
  } catch (const std::system_error& error) {
    context.ending.exit_code =
        error.code() == std::errc::no_such_file_or_directory ? 127 : 126;  // as a shell
    return add_usage_error(context.report, fmt::format("cannot run '{}': {}", printable(command[0]),
                                                       error.code().message()));
  }

  CommandUse use;
  for (const std::string& word : command) use.command.push_back(printable(word));
  const auto interval =
      std::chrono::duration_cast<Clock::duration>(options.interval.value_or(Seconds(0.1)));
  std::optional<os::ExitStatus> status;
  std::vector<GpuReadings> gpus = before;
  const auto sample = [&](bool fresh_totals) {
    try {
      return monitor.sample(fresh_totals);
    } catch (const worker::Stopped&) {
      return gpus;  // the deadline is dealt with below, where the command can be ended
    }
  };
  for (auto last = start; !status;) {
    const bool is_overdue = context.supervisor.time_left().value_or(Seconds(1)) <= Seconds(0);
    status = is_overdue ? program->end() : program->wait(std::chrono::milliseconds(20));
    const auto now = Clock::now();
    use.wall_seconds = Seconds(now - start).count();
    if (!status && now - last < interval) continue;
    // An ended command is on no GPU, so its last stretch counts as the one before.
    if (!status) gpus = sample(false);
    attribution.add(gpus, now - std::exchange(last, now));
    if (status) attribution.add(sample(true), Seconds(0));
    if (is_overdue) {
      escalate(context.report, Status::driver_failure);
      context.report.findings.push_back({.code = "deadline_passed",
                                         .cause = "The command was ended by --timeout.",
                                         .fix = "Allow more time."});
    }
  }

  use.exit_code = status->signal != 0 ? 128 + status->signal : status->code;
  use.cpu_seconds = program->cpu_time().count();
  attribution.conclude(use);
  allow_for_unwatched_gpus(context, before, use);
  // A gate that cannot tell does not pass.
  if (use.exit_code == 0 && options.require_gpu && use.used_gpu != true)
    escalate(context.report, Status::below_expectation);
  if (use.exit_code != 0 && context.report.status == Status::pass)
    context.ending.exit_code = use.exit_code;
  context.report.command_use = use;
}

}  // namespace gpucheck::cli
