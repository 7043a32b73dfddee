#include <memory>

#include "gpucheck/doctor/gather.hpp"
#include "gpucheck/telemetry/monitor.hpp"
#include "rules.hpp"
#include "vendors.hpp"

namespace gpucheck::doctor::opencl {
namespace {

class IcdDiagnoser final : public Diagnoser {
 public:
  IcdDiagnoser(doctor::Evidence evidence, const apis::Discovery& discovery)
      : evidence_{std::move(evidence)}, probed_alone_(discovery.alone) {}

  doctor::Evidence& evidence() override { return evidence_; }

  void gather(worker::Supervisor& supervisor, const GatherOptions& options) override {
    Evidence more = evidence_;
    gather_drivers(supervisor, options, probed_alone_, more);
    std::vector<std::string> nodes;
    for (const Driver& driver : more.drivers)
      std::ranges::copy(nodes_of_driver(driver.vendor, more.host), std::back_inserter(nodes));
    if (options.may_wake_cards && unlisted_nvidia_cards(more) > 0) {
      more.readings =
          telemetry::Monitor(supervisor, options.sysroot, {.wakes_gpus = true}).sample();
      std::ranges::copy(nvidia_card_nodes(more), std::back_inserter(nodes));
    }
    more.nodes = open_nodes(supervisor, options.sysroot, more, nodes);
    evidence_ = std::move(more);
    is_gathered_ = true;
  }

  void experiment(worker::Supervisor& supervisor, const Device& listed, SmokeTest& test) override {
    // Run the device through its own driver alone, because a change could give the same id to
    // another device.
    const Driver* const driver = driver_of(listed, evidence_);
    if (driver == nullptr) return;
    Device device = listed;
    for (const Device& own : driver->alone->inventory.devices) {
      if (is_among(device, {&own, 1})) device.isolated_driver = {driver->library, own.id};
    }
    test.passes_unoptimised =
        try_environments(supervisor, device, kernel_experiments(evidence_.host.environment),
                         test) &&
        test.result.status == Outcome::wrong_result &&
        passes_smoke_test(supervisor, device, {}, "-cl-opt-disable");
  }

  [[nodiscard]] Examination examine() const override {
    // Without the drivers' own probes, the rules would only guess.
    if (!is_gathered_) return {evidence_.api, evidence_.discovery_faults};
    return opencl::examine(evidence_);
  }

 private:
  Evidence evidence_;
  std::vector<apis::Probe> probed_alone_;
  bool is_gathered_ = false;
};

}  // namespace

std::unique_ptr<Diagnoser> make_diagnoser(doctor::Evidence evidence,
                                          const apis::Discovery& discovery) {
  return std::make_unique<IcdDiagnoser>(std::move(evidence), discovery);
}

}  // namespace gpucheck::doctor::opencl
