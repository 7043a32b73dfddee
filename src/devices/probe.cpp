// A probe's worker replies up to three times, so that a crash loses nothing already learnt: about
// the loader, about the one library if there is one, and with the inventory.

#include "gpucheck/devices/probe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpucheck/devices/registry.hpp"
#include "gpucheck/worker/channel.hpp"
#include "gpucheck/worker/worker.hpp"

namespace gpucheck::os {
GPUCHECK_JSON_STRUCT(LibraryTrial, error, path, has_symbol)
}

namespace gpucheck::opencl {
GPUCHECK_JSON_STRUCT(Inventory, platforms, devices)
}

namespace gpucheck::devices {
namespace {

Seconds time_for_discovery(const worker::Supervisor& supervisor) {
  constexpr Seconds kMost(9);
  constexpr Seconds kSlowButHealthy(2);
  const auto left = supervisor.time_left();
  if (!left) return kMost;
  // A driver that hangs must leave time for the others.
  return std::min(kMost, std::max(*left / 2, std::min(*left * 0.9, kSlowButHealthy)));
}

}  // namespace

void serve_probe(worker::Channel& channel) {
  const Json request = channel.receive().body;
  const os::LibraryTrial loader = os::try_library(opencl::kLoaderName, "clGetPlatformIDs");
  channel.reply(loader);
  bool can_list = loader.has_symbol;
  if (const auto name = request.at("library").get<std::optional<std::string>>()) {
    // The one function that both loaders require a driver to export.
    const os::LibraryTrial library = os::try_library(*name, "clGetExtensionFunctionAddress");
    channel.reply(library);
    can_list = can_list && library.has_symbol && library.path != loader.path;
  }
  channel.reply(can_list ? opencl::take_inventory(request.at("properties").get<bool>())
                         : opencl::Inventory());
}

struct Probes::Running {
  Probe probe;
  std::optional<worker::Worker> worker;
  bool has_ended = false;
};

Probes::Probes(worker::Supervisor& supervisor)
    : supervisor_(supervisor), allowed_(time_for_discovery(supervisor)) {}

Probes::~Probes() {
  for (const auto& running : all_) running->worker->dismiss();
}

const Probe& Probes::start(ProbeRequest request) {
  os::EnvironmentChanges changes = request.changes;
  if (request.library) changes.merge(only_driver(*request.library));
  auto running = std::make_unique<Running>();
  running->worker.emplace(supervisor_, kProbeService, changes);
  running->worker->send({{"library", request.library}, {"properties", request.with_properties}});
  running->probe.request = std::move(request);
  return all_.emplace_back(std::move(running))->probe;
}

bool Probes::wait(const Probe& probe, double share) {
  const auto& awaited = **std::find_if(
      all_.begin(), all_.end(), [&](const auto& running) { return &running->probe == &probe; });
  while (!awaited.has_ended && (share >= 1 || Clock::now() - start_ < share * allowed_)) {
    // All of them, or one could stall on a full pipe and be taken for hung.
    for (const auto& running : all_) {
      if (!running->has_ended) attend(*running, Seconds(running.get() == &awaited ? 0.01 : 0));
    }
  }
  return awaited.has_ended;
}

void Probes::attend(Running& running, Seconds limit) {
  Probe& probe = running.probe;
  try {
    while (const auto reply = running.worker->poll(limit)) {
      if (!probe.loader) {
        reply->body.get_to(probe.loader);
      } else if (probe.request.library && !probe.library) {
        reply->body.get_to(probe.library);
      } else {
        reply->body.get_to(probe.inventory);
        probe.output = running.worker->output();
        running.worker->dismiss();
        running.has_ended = true;
        return;
      }
    }
    if (Clock::now() - start_ > allowed_) running.worker->fail_as_hung(allowed_);
  } catch (const worker::Failed& failed) {
    probe.failure = failed.failure();
    running.has_ended = true;
  }
}

}  // namespace gpucheck::devices
