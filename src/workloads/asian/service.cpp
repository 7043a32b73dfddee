// The worker's side of the workload.

#include "../opening.hpp"
#include "asian.hpp"
#include "device_engine.hpp"
#include "gpucheck/opencl/sources.hpp"
#include "gpucheck/os/system.hpp"
#include "gpucheck/worker/channel.hpp"
#include "host_engine.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::asian {
namespace {

std::unique_ptr<Engine> prepare_device(worker::Channel& channel, const Setup& setup,
                                       const std::string& saved_binary) {
  const opencl::Session session = open_for_building(channel, setup.device);
  const auto start = Clock::now();
  const KernelShape shape = shape_for(session.capabilities(), setup.group_size);
  const cl::Program program =
      saved_binary.empty()
          ? session.build(opencl::kernel_source("asian.cl"),
                          build_options(shape, setup.job.fixings, setup.wants_binary),
                          setup.compiler_options)
          : session.load({saved_binary.begin(), saved_binary.end()});
  auto engine = std::make_unique<DeviceEngine>(session, program, shape);

  // Some drivers, PoCL among them, compile most of the kernel at its first launch.
  channel.enter(Stage::running);
  AsianJob one_path = setup.job;
  one_path.paths = 1;
  engine->upload(one_path);
  engine->launch({0, 1}, 0);
  const Seconds build_time = Clock::now() - start;

  const auto binary =
      setup.wants_binary ? opencl::binary_of(program) : std::vector<unsigned char>();
  channel.reply(build_time.count(), std::string(binary.begin(), binary.end()));
  return engine;
}

std::unique_ptr<Engine> prepare_host(worker::Channel& channel) {
  channel.enter(Stage::running);
  auto engine = std::make_unique<HostEngine>(os::usable_cpus(), os::best_instruction_set());
  channel.reply(nullptr);
  return engine;
}

}  // namespace

void serve(worker::Channel& channel) {
  const worker::Message first = channel.receive();
  const auto setup = first.body.get<Setup>();
  const auto engine = setup.device == kHostId ? prepare_host(channel)
                                              : prepare_device(channel, setup, first.payload);
  Runner runner(*engine, [&](double fraction) { channel.report_progress(fraction); });
  channel.reply(runner.calibrate(channel.receive().body.get<AsianJob>()));
  for (;;) {
    const Json request = channel.receive().body;
    if (request.contains(kKeepBusy)) runner.keep_busy(setup.job);
    if (request.contains(kPiece)) {
      channel.reply(runner.run_piece(request.at(kPiece).get<PieceRequest>()));
      continue;
    }
    const os::CoreTimes before = os::core_times();
    RunRecord record = runner.measure(request.at(kMeasure).get<RunRequest>());
    const os::CoreTimes after = os::core_times();
    const double waiting = after.waiting - before.waiting;
    if (waiting > 0) record.waiting_share = waiting / (waiting + after.running - before.running);
    const auto sums = runner.sums();
    channel.reply(record, {reinterpret_cast<const char*>(sums.data()), sums.size_bytes()});
  }
}

}  // namespace gpucheck::workloads::asian
