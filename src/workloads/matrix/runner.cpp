// The parent process's side of the workload. The workers verify the bytes, because there are too
// many to send.

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "gpucheck/model/units.hpp"
#include "gpucheck/runner/multi_device_run.hpp"
#include "gpucheck/runner/nonce.hpp"
#include "gpucheck/workloads/workload.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::matrix {
namespace {

constexpr std::string_view kName = "matrix";

struct Options {
  std::uint64_t size = 20'001;
};

double bytes_of(Shape shape) { return 2.0 * static_cast<double>(shape.size * shape.size); }

// One device's runs or chunks, added up.
class RunTotals {
 public:
  // Rejects the device if a byte was wrong.
  void add(const PhaseTotals& sums, WorkerGroup& workers, DeviceRun& run) {
    if (const auto& wrong = sums.wrong) {
      return workers.fail_check(
          run, "bytes",
          fmt::format("row {}, column {} of {} came back as 0x{:02x}, expected 0x{:02x}",
                      wrong->row, wrong->column, wrong->matrix, wrong->found, wrong->expected));
    }
    sum_.bands += sums.bands;
    sum_.generation += sums.generation;
    sum_.checking += sums.checking;
    add_known(sum_.upload, sums.upload);
    add_known(sum_.kernel, sums.kernel);
    add_known(sum_.download, sums.download);
  }

  void fill_in(Result& result) const {
    if (sum_.bands == 0) return;
    const auto bytes = static_cast<double>(sum_.bands * kBandRows * result.size.value());
    const auto rate = [&](const char* name, std::optional<double> seconds, double passes = 1) {
      Metric metric{name, kBytesPerSecond};
      if (seconds > 0.0) {
        metric.value = passes * bytes / *seconds;
      } else {
        metric.reason = result.device == kHostId ? "the host needs no transfers"
                                                 : "the device has no usable clock";
      }
      return metric;
    };
    result.figures = {rate("generation", sum_.generation), rate("upload", sum_.upload),
                      rate("kernel", sum_.kernel, 2), rate("download", sum_.download),
                      rate("checking", sum_.checking)};
    result.checks = {{"bytes", CheckStatus::pass, "all output bytes verified"}};
  }

 private:
  PhaseTotals sum_{.upload = 0, .kernel = 0, .download = 0};
};

Shape prepare(const RunContext& context, WorkerGroup& workers) {
  const std::uint64_t size = context.settings.get<Options>().size;
  workers.each([&](DeviceRun& run) {
    run.result.size = size;
    run.worker->send(Setup{run.local_id(), size, context.settings.seed});
  });
  workers.await_builds();
  return {size};
}

// Every run is fully verified, so a long run needs no repeat.
bool has_run_enough(const std::vector<double>& seconds, const Settings& settings) {
  if (settings.iterations) return seconds.size() >= *settings.iterations;
  const Seconds budget = settings.time_budget.budget;
  return enough_samples(seconds, budget) ||
         std::accumulate(seconds.begin(), seconds.end(), 0.0) >= budget.count() / 2;
}

void time_alone(const RunContext& context, WorkerGroup& workers, DeviceRun& run, Shape shape) {
  RunTotals run_totals;
  std::vector<double> totals;
  std::vector<double> kernels;
  context.supervisor.begin("Timing " + label_of(run.target.device));
  const auto repeats = [&] {
    while (totals.empty() || !has_run_enough(totals, context.settings)) {
      run.worker->send(Request{runner::next_nonce(), 0, shape.bands()});
      const auto sums = workers.await(run, [&](double done) { context.supervisor.advance(done); })
                            .body.get<PhaseTotals>();
      run_totals.add(sums, workers, run);
      if (!run.is_active) return;
      totals.push_back(sums.total);
      if (sums.kernel) kernels.push_back(*sums.kernel);
    }
  };
  workers.repeat(
      run, repeats, [&] { return totals.size(); },
      [&] {
        Result& result = run.result;
        run_totals.fill_in(result);
        set_samples(result.seconds, totals);
        if (kernels.size() == totals.size()) result.seconds.kernel = median(kernels);
        result.throughput = {bytes_of(shape) / *result.seconds.total, kBytesPerSecond};
        WorkerGroup::pass(run);
        run.worker->kill();
      });
}

void bench(const RunContext& context) {
  WorkerGroup workers(context, kName);
  workers.supervise([&] {
    const Shape shape = prepare(context, workers);
    workers.each([&](DeviceRun& run) { time_alone(context, workers, run, shape); });
  });
}

void run_together(const RunContext& context) {
  // No check needs the host's results, so only the requested devices take part.
  WorkerGroup workers(context, kName,
                      [](const devices::Target& target) { return target.requested; });
  workers.supervise([&] {
    const Shape shape = prepare(context, workers);
    std::map<const DeviceRun*, RunTotals> device_totals;
    runner::MultiDeviceRun shared(
        context, workers,
        {.items = shape.bands(),
         // Chunks are long, because a device's pipeline drains between them.
         .limits = {Seconds(0.02), Seconds(0.5), shape.bands()},
         .work = {bytes_of(shape), kBytesPerSecond},
         .request =
             [](runner::Chunk chunk) {
               return Request{runner::next_nonce(), chunk.first, chunk.count};
             },
         .accept =
             [&](DeviceRun& run, runner::Chunk, const worker::Message& reply) {
               device_totals[&run].add(reply.body.get<PhaseTotals>(), workers, run);
             }});
    device_totals.clear();
    for (unsigned left = context.settings.iterations.value_or(1); left > 0; --left) {
      if (!shared.run()) break;
    }
    workers.each([&](DeviceRun& run) { device_totals[&run].fill_in(run.result); });
    shared.conclude(std::make_optional(Json::array()));
  });
}

std::vector<Flag> flags(Settings& settings, bool /*for_sweep*/) {
  std::uint64_t& size = settings.edit<Options>().size;
  return {{"--size", "N", fmt::format("Rows and columns (default: {})", size),
           [&size](Argument argument) { size = parse_count(argument, 1, 4'000'000); }}};
}

JobInfo job_info(const Result& result) {
  JobInfo job = plain_job_info(result);
  if (const auto size = result.size) {
    job.title = fmt::format("two matrices of {0} x {0} bytes, {1} in total", count_text(*size),
                            with_prefix(bytes_of({*size}), "B"));
  }
  return job;
}

}  // namespace

Workload descriptor() {
  return {.name = kName,
          .description = "Two byte matrices of any size exchange sectors",
          .metrics = {{"generation", "Generation", kBytesPerSecond},
                      {"upload", "Upload", kBytesPerSecond},
                      {"kernel", "Kernel", kBytesPerSecond},
                      {"download", "Download", kBytesPerSecond},
                      {"checking", "Checking", kBytesPerSecond}},
          .throughput_label = "Bytes/s",
          .serve = serve,
          .bench = bench,
          .together = run_together,
          .flags = flags,
          .job_info = job_info};
}

}  // namespace gpucheck::workloads::matrix
