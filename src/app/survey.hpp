#pragma once

#include <functional>
#include <future>

#include "context.hpp"
#include "gpucheck/devices/discovery.hpp"
#include "gpucheck/doctor/investigation.hpp"
#include "gpucheck/doctor/verdict.hpp"

namespace gpucheck::app {

struct SurveyOptions {
  devices::Baseline baseline = devices::Baseline::none;
  doctor::Scope scope = doctor::Scope::every_card;
  devices::DiscoveryOptions discovery;
  bool runs_smoke_tests = false;  ///< it runs the plan's smoke tests
  bool is_thorough = false;       ///< it examines every API and device, as `doctor` does
};

inline SurveyOptions thorough_survey() {
  return {.discovery = {.tries_every_api = true}, .runs_smoke_tests = true, .is_thorough = true};
}

/// The first step of every command that uses a GPU. It finds the cards, plans what runs where, and
/// gives the verdict on the cards and their APIs.
class Survey {
 public:
  /// Discovers and plans, and lists the devices in the report.
  Survey(const Context& context, const devices::DeviceFilter& filter,
         const SurveyOptions& options = {});

  [[nodiscard]] const Targets& targets() const { return question_.plan.targets; }

  /// Adds the verdict to the report. It looks for causes only where something is missing or fails.
  void judge();
  /// The same, but the smoke tests and the search for causes run while `work` starts up. It has to
  /// call wait() before it times anything.
  void judge_around(const std::function<void()>& work);
  void wait() const;

  /// The thorough verdict. The smoke tests of the listed devices become the report's results.
  void diagnose(DoctorPayload& payload);

  /// Brings the report's `apis` up to date with its results.
  void record_apis();

 private:
  [[nodiscard]] bool is_listed(DeviceId id) const;
  [[nodiscard]] bool needs_explaining(const apis::Discovery& discovery) const;
  void start_side_work();
  void finish_side_work();
  void explain_failed_runs();
  std::vector<Chain> conclude();
  void record_apis(std::span<const doctor::Examination> examinations);

  const Context& context_;
  devices::Machine machine_;
  doctor::Question question_;
  doctor::Investigation investigation_;
  bool has_run_smoke_tests_ = false;
  std::future<void> side_work_;  // last, because its destructor waits for the thread
};

}  // namespace gpucheck::app
