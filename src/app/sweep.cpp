#include <algorithm>

#include "survey.hpp"

namespace gpucheck::app {

Report sweep(const Invocation& invocation, const workloads::Workload& workload,
             const RunOptions& options) {
  return execute(invocation, SweepPayload(), [&](const Context& context, SweepPayload&) {
    workload.validate(options.settings);
    Survey survey(context, options.filter, {.baseline = devices::Baseline::host});
    Targets targets = survey.targets();
    look_for_lost_gpus(context, options.filter);
    survey.judge();
    if (targets.empty()) return;
    note_missing_gpu(options.filter, context.report);
    if (!options.filter.is_chosen() && std::ranges::any_of(targets, devices::is_gpu))
      std::erase_if(targets,
                    [](const auto& target) { return !is_gpu(target) && !is_host(target); });
    for (devices::Target& target : targets) target.requested = true;  // no answer without the host
    workload.sweep({options.settings, targets, context.supervisor, context.report});
    survey.record_apis();
  });
}

}  // namespace gpucheck::app
