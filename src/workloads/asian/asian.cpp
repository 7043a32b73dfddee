#include "asian.hpp"

#include "engine.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads {

Workload asian::descriptor() {
  return {.name = kName,
          .description = "Monte Carlo price and vega of an Asian option",
          .throughput_label = "Steps/s",
          // Healthy H100 and H200 cards reach 75 to 82%.
          .healthy_fraction = 0.7,
          .size_unit = "path",
          .size_flag = "--paths",
          .serve = serve,
          .bench = bench,
          .together = run_together,
          .sweep = sweep,
          .flags = flags,
          .validate = validate,
          .job_info = job_info,
          .value_table = value_table,
          .check_claim = check_claim};
}

// Small enough for the reference to replay every block, large enough for the exact check.
Settings smoke_test_settings() {
  Settings settings{.iterations = 2};
  settings.edit<asian::Job>() = {.sigmas = {0.2, 0.4}, .paths = 150'000};
  return settings;
}

runner::EarlyWorker start_early_worker(worker::Supervisor& supervisor, Api api) {
  auto early = std::make_unique<worker::Worker>(supervisor, asian::kName);
  early->send({{asian::kLoadDrivers, api}});
  return {api, std::move(early)};
}

backend::ProgramSource primary_program(const backend::Capabilities& device, unsigned group_size) {
  return asian::program_for(asian::shape_for(device, group_size), asian::Job().fixings, false);
}

std::string primary_source() { return backend::kernel_source("asian.cl"); }

runner::SavedKernels build_primary(const RunContext& context) {
  runner::SavedKernels kernels;
  WorkerGroup workers(context, asian::kName);
  context.supervisor.begin("Building the kernel");
  workers.supervise([&] {
    asian::send_setups(workers, context.settings, true);
    workers.each([&](DeviceRun& run) {
      worker::Message reply = workers.await(run);
      reply.body.get_to(run.result.seconds.build);
      run.result.reason = "built, and not run, as --dump asks";
      kernels.push_back({runner::kernel_key(run.target.device), std::move(reply.payload)});
    });
  });
  return kernels;
}

}  // namespace gpucheck::workloads
