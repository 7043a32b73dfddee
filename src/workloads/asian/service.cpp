// The worker's side of the workload.

#include "engine.hpp"
#include "gpucheck/apis/driver.hpp"
#include "gpucheck/os/system.hpp"
#include "gpucheck/runner/open_device.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::asian {
namespace {

std::unique_ptr<Engine> prepare_device(worker::Channel& channel, backend::Context& context,
                                       const Setup& setup, const std::string& saved_binary) {
  const auto start = Clock::now();
  const KernelShape shape = shape_for(context.capabilities(), setup.group_size);
  backend::ProgramSource source = program_for(shape, setup.job.fixings, setup.wants_binary);
  source.options = setup.compiler_options;
  const auto program = saved_binary.empty() ? context.build(source) : context.load(saved_binary);
  auto engine = std::make_unique<DeviceEngine>(context, *program, shape);

  // Some drivers, PoCL among them, compile most of the kernel at its first launch.
  channel.enter(Stage::running);
  Job one_path = setup.job;
  one_path.paths = 1;
  engine->upload(one_path);
  engine->launch({0, 1}, 0);
  const Seconds build_time = Clock::now() - start;

  channel.reply(build_time.count(), setup.wants_binary ? program->binary() : "");
  return engine;
}

std::unique_ptr<Engine> prepare_host(worker::Channel& channel) {
  channel.enter(Stage::running);
  auto engine = std::make_unique<HostEngine>(os::usable_cpus(), os::best_instruction_set());
  channel.reply(nullptr);
  return engine;
}

void measure(worker::Channel& channel, EngineTimer& timer, const RunRequest& request) {
  bool has_sent_sums = false;
  const auto send = [&](const RunRecord& part) {
    const auto sums = timer.sums();
    channel.reply(part, {reinterpret_cast<const char*>(sums.data()),
                         std::exchange(has_sent_sums, true) ? 0 : sums.size_bytes()});
  };
  const os::CoreTimes before = os::core_times();
  RunRecord last = timer.measure(request, send);
  const os::CoreTimes after = os::core_times();
  const double waiting = after.waiting - before.waiting;
  if (waiting > 0) last.waiting_fraction = waiting / (waiting + after.running - before.running);
  send(last);
}

}  // namespace

void serve(worker::Channel& channel) {
  worker::Message first = channel.receive();
  if (first.body.contains(kLoadDrivers)) {
    apis::preload(first.body.at(kLoadDrivers).get<Api>());
    first = channel.receive();
  }
  const auto setup = first.body.get<Setup>();
  const auto context = runner::open_device(channel, setup.device);
  const auto engine =
      context ? prepare_device(channel, *context, setup, first.payload) : prepare_host(channel);
  EngineTimer timer(*engine, [&](double fraction) { channel.report_progress(fraction); });
  channel.reply(Calibration{timer.calibrate(channel.receive().body.get<Job>()),
                            !context || context->capabilities().shares_host_memory});
  for (;;) {
    const Json request = channel.receive().body;
    if (request.contains(kKeepBusy)) timer.keep_busy(setup.job);
    if (request.contains(kChunk)) {
      channel.reply(timer.run_chunk(request.at(kChunk).get<ChunkRequest>()));
      continue;
    }
    measure(channel, timer, request.at(kMeasure).get<RunRequest>());
  }
}

}  // namespace gpucheck::workloads::asian
