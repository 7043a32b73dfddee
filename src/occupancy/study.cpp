#include "gpucheck/occupancy/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>

#include "gpucheck/apis/driver.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/occupancy/calculator.hpp"
#include "gpucheck/os/system.hpp"
#include "gpucheck/runner/sensors.hpp"
#include "gpucheck/worker/worker.hpp"
#include "gpucheck/workloads/primary.hpp"
#include "inspector.hpp"

namespace gpucheck::occupancy {
namespace {

// Compiling and start-up dominate the run time, so workers do them in parallel. One worker is used
// if the card might not accept another context.
std::size_t max_workers(const Device& device, const runner::Sensors& sensors) {
  constexpr double kBytesForEach = 1 << 30;  // a context takes up to half of that
  const GpuReadings* const card = telemetry::readings_of(device, sensors.idle);
  if (card == nullptr || card->is_shareable != true || card->mig_instances ||
      !card->memory_total_bytes.value || !card->memory_used_bytes.value)
    return 1;
  const double free_bytes = *card->memory_total_bytes.value - *card->memory_used_bytes.value;
  return static_cast<std::size_t>(
      std::clamp<double>(free_bytes / kBytesForEach, 1, os::usable_cpus()));
}

// Builds the bundled kernel for each group size, in the background.
class Predictor {
 public:
  Predictor(worker::Supervisor& supervisor, const Device& device, std::size_t workers)
      : supervisor_(supervisor), api_(device.id.api) {
    // Context creation is serialised per card, so more workers would cost more than they save.
    constexpr std::size_t kMaxCompilers = 2;
    while (inspectors_.size() < std::min(workers, kMaxCompilers))
      inspectors_.emplace_back(supervisor, device);
    for (Inspector& inspector : inspectors_) inspector.send("architecture", nullptr);
    for (std::size_t i = 0; i < kSizes.size(); ++i)
      inspector_of(i).send("build", BuildRequest{.bundled_group_size = kSizes[i]});
    // Creating a context uses the device. After this the workers only compile, so they do not
    // disturb the timing.
    for (Inspector& inspector : inspectors_) inspector.answer();
  }

  void add_rows(OccupancyPayload& payload) {
    for (std::size_t i = 0; i < kSizes.size(); ++i) {
      supervisor_.begin(fmt::format("Building for groups of {}", kSizes[i]));
      const Built built = inspector_of(i).answer();
      if (built.kernels.empty()) break;
      payload.kernels.emplace_back(predict(built, built.kernels[0], kSizes[i])).api = api_;
    }
    // Kill all first, so that they exit in parallel.
    for (const Inspector& inspector : inspectors_) inspector.kill();
    inspectors_.clear();
  }

 private:
  static constexpr std::array kSizes = {32U, 64U, 128U, 256U, 512U, kMaxGroupSize};

  Inspector& inspector_of(std::size_t size) { return inspectors_[size % inspectors_.size()]; }

  worker::Supervisor& supervisor_;
  Api api_;
  std::deque<Inspector> inspectors_;
};

// One verified run of the bundled kernel for each row, in turn. False if one did not pass.
bool measure_rows(worker::Supervisor& supervisor, runner::Sensors& sensors, const Device& device,
                  std::span<KernelOccupancy* const> rows, Report& report) {
  const runner::Settings settings{.time_budget = {Seconds(0.02), Seconds(0.1)}};
  std::vector<devices::Target> targets;
  for (const KernelOccupancy* row : rows)
    targets.push_back({.device = device, .group_size = row->group_size});
  Report run{.devices = report.devices};
  workloads::primary().bench({settings, targets, supervisor, run, &sensors});
  escalate(report, run.status);
  for (const Finding& finding : run.findings) add_once(report, finding);
  bool have_passed = true;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Result& result = report.results.emplace_back(run.results.at(i));
    if (result.throughput) rows[i]->steps_per_second = result.throughput->value;
    if (result.loaded) rows[i]->achieved_percent = result.loaded->occupancy_percent.value;
    have_passed = have_passed && result.status == Outcome::pass;
  }
  return have_passed;
}

// A failure here is recorded, and the study continues.
void measure_parallelism(worker::Supervisor& supervisor, const Device& device,
                         OccupancyPayload& payload, Report& report) try {
  supervisor.begin("Timing chains of multiply-adds");
  Inspector inspector(supervisor, device, Inspector::Purpose::timing);
  const auto architecture = find_limits(
      inspector.ask("architecture", nullptr).get<std::optional<std::string>>().value_or(""));
  const unsigned full = architecture ? architecture->max_warps * architecture->warp_size : 2048;
  for (const unsigned items : {128U, 256U, 512U, full}) {
    for (const unsigned chains : {1U, 2U, 4U, 8U}) {
      const Json rate = inspector.ask("chains", ChainRequest{items, chains});
      if (rate.is_null()) {
        fail(report, Status::wrong_result,
             wrong_result_finding(label_of(device), "a chain of multiply-adds gave the wrong sum"));
        report.findings.back().device = device.id;
        return;
      }
      payload.parallelism.push_back(
          {items, chains, architecture ? std::optional(100.0 * items / full) : std::nullopt, rate});
    }
  }
} catch (const worker::Failed& failed) {
  record_failure(failed.failure(), device, report);
}

}  // namespace

void study(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
           const Device& device, OccupancyPayload& payload, Report& report) {
  runner::Sensors sensors(supervisor, sysroot, true);
  sensors.read_idle();
  const std::size_t workers = max_workers(device, sensors);
  try {
    supervisor.begin("Building the kernel");
    Predictor predictor(supervisor, device, workers);
    if (workers > 1) measure_parallelism(supervisor, device, payload, report);
    predictor.add_rows(payload);
    std::vector<KernelOccupancy*> launchable;
    for (KernelOccupancy& row : payload.kernels) {
      if (!row.occupancy || row.occupancy->groups > 0) launchable.push_back(&row);
    }
    for (std::span rest(launchable); !rest.empty();) {
      const auto rows = rest.first(std::min(workers, rest.size()));
      if (!measure_rows(supervisor, sensors, device, rows, report)) return;
      rest = rest.subspan(rows.size());
    }
    note_if_unknown(device, payload, report);
    if (workers == 1) measure_parallelism(supervisor, device, payload, report);
  } catch (const worker::Failed& failed) {
    record_failure(failed.failure(), device, report);
  }
}

}  // namespace gpucheck::occupancy
