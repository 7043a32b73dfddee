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

/// Collects the evidence on a machine, for as many of its APIs as need it. What it has learnt
/// stays, also when a step throws Stopped.
class Investigation {
 public:
  using MakeDiagnoser = std::unique_ptr<Diagnoser> (*)(Evidence, const apis::Discovery&);

  /// `machine` must outlive it.
  Investigation(const devices::Machine& machine, GatherOptions options, MakeDiagnoser make);

  /// Puts the API among those whose rules are applied, with the evidence that needs no worker.
  void include(Api api);
  /// Gathers the rest of the evidence on those.
  void gather(worker::Supervisor& supervisor);

  /// Runs a small checked job on each target, one API after the other, because a card may admit
  /// only one process. An API through which one fails is included.
  void run_smoke_tests(worker::Supervisor& supervisor, std::span<const devices::Target> targets);
  [[nodiscard]] const std::vector<Result>& smoke_test_results() const { return results_; }

  /// Takes a failure of another run of the primary workload as that of a smoke test.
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
