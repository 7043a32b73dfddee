#include "cuda_trial.hpp"

#include "gpucheck/hardware/toolkits.hpp"
#include "gpucheck/workloads/primary.hpp"

namespace gpucheck::app {
namespace {

// Under --timeout, a CUDA that hangs must leave the time for what was asked for.
constexpr double kShareOfTime = 1.0 / 3;

// False if the trial's own deadline passed, which only leaves its outcome unknown.
bool ends_in_time(const std::function<void()>& work) {
  try {
    work();
  } catch (const worker::Stopped& stopped) {
    if (stopped.cause() == worker::Stopped::Cause::interrupt) throw;
    return false;
  }
  return true;
}

}  // namespace

CudaTrial::CudaTrial(const Context& context, const devices::DeviceFilter& filter)
    : context_(context),
      wants_every_gpu_(filter.wants_every_gpu()),
      supervisor_(context.supervisor.with_time_fraction(kShareOfTime)),
      probes_(supervisor_) {
  if (!filter.api && !filter.uses(Api::cuda) && filter.may_be_gpu() &&
      os::has_nvidia_gpu(context.sysroot))
    probe_ = &probes_.start({.api = Api::cuda});
}

void CudaTrial::start(const Targets& targets) {
  if (!wants_every_gpu_ && std::ranges::none_of(targets, devices::is_nvidia_gpu)) probe_ = nullptr;
  if (probe_ == nullptr) return;
  context_.supervisor.begin("Looking for CUDA");
  supervisor_ = context_.supervisor.with_time_fraction(kShareOfTime);
  is_in_time_ = ends_in_time([&] { probes_.wait(*probe_); });
  if (!is_in_time_) return;
  own_.devices = probe_->inventory.devices;

  const auto stands_for = [](const devices::Target& target, const Device& device) {
    return is_nvidia_gpu(target) && is_same_card(target.device, device);
  };
  lacks_a_card_ =
      own_.devices.empty() || std::ranges::any_of(targets, [&](const devices::Target& target) {
        return is_nvidia_gpu(target) &&
               std::ranges::none_of(
                   own_.devices, [&](const Device& device) { return stands_for(target, device); });
      });
  Targets cards;
  for (const Device& device : own_.devices) {
    if (!hardware::runs_bundled_ptx(device.architecture.value_or("")) ||
        (!wants_every_gpu_ && std::ranges::none_of(targets, [&](const auto& target) {
          return stands_for(target, device);
        })))
      continue;
    cards.push_back({device, false});
    cards_.selectors.emplace_back(device.id);
  }
  if (cards.empty()) return;
  run_ = std::async(std::launch::async, [this, cards] {
    workloads::primary().bench({workloads::smoke_test_settings(), cards, supervisor_, own_});
  });
  // Such a card would refuse OpenCL meanwhile.
  if (std::ranges::any_of(
          cards, [](const auto& card) { return card.device.compute_mode != ComputeMode::shared; }))
    wait();
}

void CudaTrial::wait() const {
  while (run_.valid() && run_.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
    context_.supervisor.refresh();
}

doctor::Diagnosis CudaTrial::diagnose() {
  supervisor_ = context_.supervisor.with_time_fraction(2 * kShareOfTime);
  doctor::Evidence evidence = doctor::gather_for_cuda(supervisor_, context_.sysroot, *probe_);
  doctor::explain_trials(supervisor_, own_, evidence);
  return doctor::diagnose_cuda(
      evidence,
      cards_.selectors.empty()
          ? devices::DeviceFilter{{DeviceType::gpu}, {}, {}, true, devices::ApiChoice::cuda}
          : cards_);
}

void CudaTrial::conclude(std::vector<Chain>* chains) {
  if (probe_ == nullptr) return;
  Report& report = context_.report;
  wait();
  if (run_.valid()) is_in_time_ = ends_in_time([&] { run_.get(); });
  if (!is_in_time_) {
    // Only a failure that came before the deadline has a finding.
    std::erase_if(own_.results, [&](const Result& result) {
      return result.status != Outcome::pass &&
             std::ranges::count(own_.findings, result.device, &Finding::device) == 0;
    });
    report.findings.push_back(
        {.code = Code::report_incomplete,
         .severity = Severity::note,
         .cause = "CUDA is untested: its trial needed more than a third of --timeout.",
         .fix = "$ gpucheck --api cuda"});
  }
  const bool has_failed = std::ranges::any_of(
      own_.results, [](const Result& result) { return result.status != Outcome::pass; });
  // What the trial itself found stands, if there is no time to find out why.
  doctor::Diagnosis diagnosis{.findings = has_failed ? own_.findings : std::vector<Finding>()};
  if (is_in_time_ && (chains != nullptr || has_failed || lacks_a_card_))
    ends_in_time([&] { diagnosis = diagnose(); });

  const bool is_wrong = std::ranges::any_of(
      own_.results, [](const Result& result) { return result.status == Outcome::wrong_result; });
  if (is_wrong) escalate(report, Status::wrong_result);
  for (Finding& finding : diagnosis.findings) {
    if (finding.severity == Severity::note && chains == nullptr) continue;
    finding.severity = finding.code == Code::wrong_result
                           ? Severity::error
                           : std::max(finding.severity, Severity::warning);
    finding.device.reset();
    add_once(report, std::move(finding));
  }
  record_cuda(context_, own_, diagnosis);
  for (Chain& chain : diagnosis.chains) {
    chain.device.reset();
    if (chains != nullptr) chains->push_back(std::move(chain));
  }
}

}  // namespace gpucheck::app
