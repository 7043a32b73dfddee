#include <algorithm>

#include "context.hpp"

namespace gpucheck::app {

Report sweep(const Invocation& invocation, const workloads::Workload& workload,
             const RunOptions& options) {
  return execute(invocation, SweepPayload(), [&](const Context& context, SweepPayload&) {
    workload.validate(options.settings);
    Targets targets = find_targets(context, options.filter, devices::Baseline::host);
    look_for_lost_gpus(context, options.filter);
    if (targets.empty()) return;
    note_missing_gpu(options.filter, context.report);
    if (!options.filter.is_chosen() && std::ranges::any_of(targets, devices::is_gpu))
      std::erase_if(targets,
                    [](const auto& target) { return !is_gpu(target) && !is_host(target); });
    for (devices::Target& target : targets) target.requested = true;  // no answer without the host
    workload.sweep({options.settings, targets, context.supervisor, context.report});
  });
}

}  // namespace gpucheck::app
