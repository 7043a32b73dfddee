// The worker's side of the workload.

#include "gpucheck/runner/open_device.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::matrix {

void serve(worker::Channel& channel) {
  const auto setup = channel.receive().body.get<Setup>();
  const Shape shape{setup.size};
  const auto context = runner::open_device(channel, setup.device);
  const auto start = Clock::now();
  const auto engine =
      context ? device_engine(*context, shape, setup.seed) : host_engine(shape, setup.seed);
  channel.enter(Stage::running);
  if (context) runner::verify_clock(*context);

  // Warm up: drivers finish compiling, and commit a buffer's memory, only on first use.
  constexpr std::uint64_t kWarmUpBytes = 256 << 20;
  const PhaseTotals warm_up = engine->run(
      0, {0, std::min(shape.bands(), kWarmUpBytes / shape.band_bytes())}, [](double) {});
  channel.reply(context ? Json(Seconds(Clock::now() - start).count()) : Json());

  for (;;) {
    const auto request = channel.receive().body.get<Request>();
    channel.reply(warm_up.wrong
                      ? warm_up
                      : engine->run(request.iteration, {request.first_band, request.bands},
                                    [&](double done) { channel.report_progress(done); }));
  }
}

}  // namespace gpucheck::workloads::matrix
