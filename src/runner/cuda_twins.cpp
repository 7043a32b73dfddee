#include "gpucheck/runner/cuda_twins.hpp"

#include "gpucheck/devices/probe.hpp"

namespace gpucheck::runner {

CudaTwins::CudaTwins(const RunContext& context, bool (*gains)(const Device&)) {
  std::vector<const Device*> cards;
  for (const devices::Target& target : context.targets) {
    const auto is_its_twin = [&](const devices::Target& other) {
      return other.device.id.api == Api::cuda && is_same_card(target.device, other.device);
    };
    if (devices::is_nvidia_gpu(target) && target.device.id.api == Api::opencl &&
        !target.is_held_to_opencl && gains(target.device) &&
        std::ranges::none_of(context.targets, is_its_twin))
      cards.push_back(&target.device);
  }
  if (cards.empty()) return;

  context.supervisor.begin("Looking for CUDA");
  devices::Probes probes(context.supervisor);
  const devices::Probe& probe = probes.start({.api = Api::cuda});
  probes.wait(probe);
  for (const Device* card : cards) {
    const auto is_twin = [&](const Device& other) { return is_same_card(*card, other); };
    // The instances of a card under MIG share its address.
    if (std::ranges::count_if(probe.inventory.devices, is_twin) != 1) continue;
    const Device& twin = *std::ranges::find_if(probe.inventory.devices, is_twin);
    if (gains(twin)) twins_[card->id] = twin.id;
  }
}

DeviceChoice CudaTwins::choice_for(const DeviceRun& run) const {
  const auto twin = twins_.find(run.result.device);
  return {run.local_id(), twin == twins_.end() ? std::nullopt : std::optional(twin->second)};
}

void CudaTwins::await_builds(WorkerGroup& workers) {
  workers.await_builds();
  workers.each([&](DeviceRun& run) {
    const auto api = workers.await(run).body.get<Api>();
    if (api != run.result.device.api) run.result.ran_through = api;
  });
}

}  // namespace gpucheck::runner
