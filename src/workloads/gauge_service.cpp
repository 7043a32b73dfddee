// The worker's side of every gauge.

#include "gauge.hpp"
#include "gauge_protocol.hpp"
#include "opening.hpp"

namespace gpucheck::workloads {

bool Repeats::wants_more(const std::vector<double>& seconds) const {
  constexpr Seconds kBudget(0.3);
  sign_of_life_();
  return iterations_ ? seconds.size() < *iterations_ : !enough_samples(seconds, kBudget);
}

bool Repeats::wants_more(std::size_t done, std::size_t usual) const {
  sign_of_life_();
  return done < (iterations_ ? *iterations_ : usual);
}

Figure figure_of(std::string name, std::string unit, const std::vector<double>& samples) {
  Figure figure{std::move(name), std::move(unit), median(samples)};
  if (samples.size() > 1) figure.spread = median_absolute_deviation(samples);
  return figure;
}

Figure rate_of(std::string name, std::string unit, double work, std::vector<double> seconds) {
  for (double& sample : seconds) sample = work / sample;
  return figure_of(std::move(name), std::move(unit), seconds);
}

void serve_gauge(worker::Channel& channel, OpenGauge open) {
  const auto setup = channel.receive().body.get<GaugeSetup>();
  const opencl::Session session = open_for_building(channel, setup.device);
  std::unique_ptr<Gauge> gauge;
  channel.reply(seconds_for([&] { gauge = open(session, setup.seed); }));

  channel.receive();
  channel.enter(Stage::running);
  const Repeats repeats(setup.iterations, [&] { channel.report_progress(0); });
  GaugeReply reply{.architecture = session.capabilities().architecture,
                   .shares_host_memory = session.capabilities().shares_host_memory};
  try {
    reply.figures = gauge->measure(repeats);
  } catch (const WrongResult& wrong) {
    reply.fault = wrong.what();
  }
  channel.reply(reply);

  channel.receive();
  try {
    for (;;) gauge->measure(repeats);
  } catch (const WrongResult& wrong) {
    channel.reply(wrong.what());
  }
  channel.receive();
}

}  // namespace gpucheck::workloads
