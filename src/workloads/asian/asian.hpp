#pragma once

// The parent process's side of the workload: what bench, --together and sweep have in common.

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "accumulator.hpp"
#include "gpucheck/runner/worker_group.hpp"
#include "gpucheck/workloads/primary.hpp"
#include "job.hpp"

namespace gpucheck::workloads::asian {

inline constexpr std::string_view kName = "asian";

/// The job that the settings ask for.
Job job_of(const Settings& settings);

Workload descriptor();

// The members of its descriptor.
void bench(const RunContext& context);
void run_together(const RunContext& context);
void sweep(const RunContext& context);
std::vector<Flag> flags(Settings& settings, bool for_sweep);
void validate(const Settings& settings);
std::string check_claim(const Check& check);
JobInfo job_info(const Result& result);
std::vector<ValueColumn> value_table(const Json& values);

/// The number of paths per volatility that gives about `steps` steps.
std::uint64_t paths_for(const Job& job, double steps);

/// Reads the reply to a RunRequest for these blocks. Throws worker::Failed if it is incomplete.
void read_sums(const worker::Message& reply, BlockRange blocks, std::vector<BlockSums>& sums);

class Runner {
 public:
  /// Builds and warms up on every worker, and computes the exact prices meanwhile.
  Runner(const RunContext& context, WorkerGroup& workers);

  /// A rough rate for each device that is still active.
  [[nodiscard]] const std::map<const DeviceRun*, double>& steps_per_second() const {
    return speeds_;
  }
  [[nodiscard]] std::span<const Exact> exact() const { return exact_; }

  [[nodiscard]] Verifier verifier_for(const Job& job);

  struct Plan {
    Job job;
    Seconds budget;              ///< for the repeats on one device
    bool on_one_thread = false;  ///< if true, only the host runs
    /// Called for each device that finished the job and got it right.
    std::function<void(DeviceRun&, const Accumulator&)> on_pass;
  };

  /// Whether both GPUs and the host take part, and load on the GPUs cannot slow the CPU.
  [[nodiscard]] bool can_load_gpus_beside_cpus();

  /// Times the GPUs before measure(), and leaves them under load. measure() verifies their results
  /// once it has the host's. The job must have one segment.
  void time_gpus_and_keep_busy(const Plan& plan);

  /// Runs the job segment by segment, one device at a time, and verifies every result.
  void measure(const Plan& plan, const Verifier& verifier);

 private:
  struct Answer {
    RunRecord record{.is_last = false};
    std::vector<BlockSums> sums;
  };

  void solve_exactly();
  /// Builds and warms up either the GPUs or the other devices.
  void prepare(bool gpus);
  /// Runs a segment on the device. If this throws, the partial reply stays in answers_.
  void time_segment(const Plan& plan, DeviceRun& run, BlockRange blocks);
  void run_segment(const Plan& plan, DeviceRun& run, BlockRange blocks, const Verifier& verifier);
  /// Whether the device was not requested and is slower than the host, so that it cannot be the
  /// reference for speedups.
  [[nodiscard]] bool is_irrelevant_to_speedup(const DeviceRun& run) const;
  void check_segment(const Plan& plan, DeviceRun& run, BlockRange blocks, const Verifier& verifier);
  void conclude(const Plan& plan, DeviceRun& run);

  const RunContext& context_;
  const Settings& settings_;
  worker::Supervisor& supervisor_;
  WorkerGroup& workers_;
  os::ThreadPool pool_;
  std::vector<Exact> exact_;
  std::map<const DeviceRun*, double> speeds_;
  std::map<const DeviceRun*, Accumulator> accumulators_;
  std::set<const DeviceRun*> discrete_;  // devices with dedicated memory
  // Not yet verified; the host's is kept for the cross check.
  std::map<const DeviceRun*, Answer> answers_;
  bool is_finishing_ = false;  // set after an interrupt, so that the final checks still run
};

/// Sends each worker its Setup.
void send_setups(WorkerGroup& workers, const Settings& settings, bool wants_binary);

}  // namespace gpucheck::workloads::asian
