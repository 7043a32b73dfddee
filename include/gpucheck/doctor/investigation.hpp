#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "gpucheck/devices/discovery.hpp"
#include "gpucheck/doctor/diagnoser.hpp"
#include "gpucheck/model/report.hpp"

namespace gpucheck::doctor {

/// Collects evidence for the APIs that need a diagnosis. The evidence so far is kept if a step
/// throws Stopped.
class Investigation {
 public:
  using MakeDiagnoser = std::unique_ptr<Diagnoser> (*)(Evidence, const apis::Discovery&);

  /// `machine` must outlive it.
  Investigation(const devices::Machine& machine, GatherOptions options, MakeDiagnoser make);

  /// Marks the API for diagnosis, and collects the evidence that needs no worker.
  void include(Api api);
  /// Collects the remaining evidence for the included APIs.
  void gather(worker::Supervisor& supervisor);

  /// Runs a small checked job on each target, one API after the other, because a card may admit
  /// only one process. An API through which one fails is included.
  void run_smoke_tests(worker::Supervisor& supervisor, std::span<const devices::Target> targets);
  [[nodiscard]] const std::vector<Result>& smoke_test_results() const { return results_; }

  /// Records a failed run of the primary workload as if it were a failed smoke test.
  void add_failure(const Result& result, const Finding& finding);

  /// Gathers, and then experiments on each device that failed.
  void explain_failures(worker::Supervisor& supervisor);

  /// One for each API that was tried. That of an API which is not included has no paths.
  [[nodiscard]] std::vector<Examination> examine();

 private:
  struct Inquiry {
    std::unique_ptr<Diagnoser> diagnoser;
    bool is_gathered = false;
    std::map<DeviceId, SmokeTest> smoke_tests;
    std::set<DeviceId> experimented_on;
  };

  void record(const Report& run);

  const devices::Machine& machine_;
  GatherOptions options_;
  MakeDiagnoser make_;
  std::map<Api, Inquiry> inquiries_;
  std::vector<Result> results_;
};

}  // namespace gpucheck::doctor
