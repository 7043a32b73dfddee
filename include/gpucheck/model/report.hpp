#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucheck/model/chain.hpp"
#include "gpucheck/model/comparison.hpp"
#include "gpucheck/model/device.hpp"
#include "gpucheck/model/finding.hpp"
#include "gpucheck/model/occupancy.hpp"
#include "gpucheck/model/result.hpp"

namespace gpucheck {

std::string_view version();

/// How a command ended. Where several apply, the one listed last wins.
enum class Status {
  pass,
  below_expectation,
  no_device,
  driver_failure,
  wrong_result,
  usage_error,
  interrupted
};

std::string_view name_of(Status status);

struct System {
  std::optional<std::string> hostname;
  std::optional<std::string> os;
  std::optional<std::string> cpu;
  std::string time;                 ///< ISO 8601, UTC
  std::optional<std::string> node;  ///< the scheduler's name for the machine
};

/// The node's name, or else the host's.
std::optional<std::string> machine_name(const System& system);

/// One GPU's sensors over the time of a command.
struct Trace {
  std::string device;
  std::vector<TraceSample> samples;
};

struct WorkloadInfo {
  std::string name;
  std::string description;
};

inline constexpr std::size_t kSummaryLength = 80;

/// All that a command found out. Every output format is a function of this.
struct Report {
  std::string command;
  Status status = Status::pass;
  std::string summary;
  System system;
  std::vector<Platform> platforms;
  std::vector<Device> devices;
  bool omits_devices = false;  ///< then the machine may have GPUs that are not listed
  std::vector<Result> results;
  std::vector<Finding> findings;
  std::vector<Teamwork> together;       ///< of `bench --together`
  std::vector<WorkloadInfo> workloads;  ///< of `bench --list`
  std::vector<Chain> chains;            ///< of `doctor`

  // Of `watch`: one sample, or what a command did.
  std::vector<GpuReadings> gpus;
  std::optional<double> elapsed_seconds;
  std::optional<CommandUse> command_use;

  // Of `occupancy`.
  std::vector<KernelOccupancy> kernels;
  std::vector<ParallelismSample> parallelism;

  std::vector<Trace> traces;  ///< of `report`
  Comparison comparison;
  std::string tool_version{version()};
};

/// Sets the report's status unless a weightier one already applies.
void escalate(Report& report, Status status);

/// Adds the finding unless the report has one with the same code and cause, for the same device.
void add_once(Report& report, Finding finding);

/// A card that two platforms show counts once.
std::size_t count_gpus(const Report& report);

/// The workload whose speedups stand for the run: kAsian, else the first that has any, else the
/// first.
std::string leading_workload(const Report& report);

bool has_finding(const Report& report, std::string_view code);

/// Throws std::out_of_range for an id that the report does not list.
const Device& device_of(const Report& report, std::string_view id);

}  // namespace gpucheck
