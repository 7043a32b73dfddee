#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "gpucheck/devices/registry.hpp"
#include "gpucheck/worker/worker.hpp"
#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::workloads {

/// One target's worker and result.
struct Member {
  devices::Target target;
  std::size_t position = 0;              ///< among the results
  std::optional<worker::Worker> worker;  ///< may be let go once the member has passed
  Result result;
  bool working = true;  ///< until its result is decided

  [[nodiscard]] bool is_host() const { return target.device.type == DeviceType::host; }

  /// The device's id as its own worker sees it.
  [[nodiscard]] std::string local_id() const { return devices::id_in_worker(target.device); }
};

/// The workers of one workload, and the bookkeeping that is the same for every workload: one
/// device's failure becomes its result and a finding, and the others go on.
class Team {
 public:
  /// Starts the workers. The host comes first, so that the others can be compared with it.
  /// With `takes_part`, the other targets get no worker and no result.
  Team(const Assignment& assignment, std::string_view workload,
       bool (*takes_part)(const devices::Target&) = nullptr);

  /// Calls `work`, and puts every result into the report even if that throws Stopped.
  void conduct(const std::function<void()>& work);

  /// Calls `step` for one working member after the other.
  void each(const std::function<void(Member&)>& step);

  /// The same for one member, if it is working.
  void attend(Member& member, const std::function<void(Member&)>& step);

  /// The same for those that have passed; a failure now takes the pass away.
  void each_passed(const std::function<void(Member&)>& step);

  /// The member's next reply, within the time that its stage and role deserve.
  worker::Message await(Member& member, const std::function<void(double)>& on_progress = {}) const;

  /// Waits until each worker has built its kernel, and notes the time that it reports.
  void await_builds();

  /// For work on all at once: sleeps a moment, or until one of these has something to say.
  static void wait_for_any(const std::vector<const Member*>& members);

  /// The member's next reply, if that has arrived.
  std::optional<worker::Message> try_await(Member& member) const;

  /// Whether any member that the user asked for is still working.
  [[nodiscard]] bool has_requested_work() const;

  /// The host, unless it is absent or has failed.
  Member* sound_host();

  static void pass(Member& member);
  /// Ends its work without a verdict; its result should have a reason.
  static void excuse(Member& member);
  /// Its result is wrong, even if it had passed or its worker has failed since.
  void reject(Member& member, const std::string& reason);
  /// The same, because of this check.
  void fail_check(Member& member, const std::string& name, const std::string& detail);

 private:
  void record(Member& member, Outcome outcome, Status status, std::string reason, Finding finding);
  void attempt(Member& member, const std::function<void(Member&)>& step);
  void publish();

  const Assignment& assignment_;
  std::deque<Member> members_;
};

/// Gives each result that passed its speedup against the fastest CPU among them.
void add_speedups(std::span<Result> results, const Report& report);

}  // namespace gpucheck::workloads
