// A sensor worker is told its source once, and then answers every request with readings.

#include "gpucheck/telemetry/monitor.hpp"

#include <algorithm>

#include "gpucheck/os/pci.hpp"
#include "gpucheck/telemetry/source.hpp"
#include "gpucheck/worker/channel.hpp"
#include "gpucheck/worker/worker.hpp"

namespace gpucheck::telemetry {

void serve_sensors(worker::Channel& channel) {
  const Json setup = channel.receive().body;
  const auto sysroot = setup.at("sysroot").get<std::string>();
  const auto source =
      setup.at("source") == "NVML" ? open_nvml(sysroot, setup.at("occupancy")) : open_drm(sysroot);
  for (;;) {
    const bool fresh_totals = channel.receive().body;
    channel.reply(source->read(Clock::now(), fresh_totals));
  }
}

struct Monitor::Feed {
  std::string name;
  std::optional<worker::Worker> worker;  // none once it has died
  std::vector<GpuReadings> gpus;
  std::optional<std::string> problem;
  bool is_stuck = false;  // it still owes the answer to an earlier request
  bool has_answered = false;

  void ask(bool fresh_totals) {
    if (!worker) return;
    guarded([&] {
      if (is_stuck && worker->poll(Seconds(0))) is_stuck = false;
      if (!is_stuck) worker->send(fresh_totals);
    });
  }

  void listen() {
    if (!worker || is_stuck) return;
    // Starting NVML wakes every card, which takes seconds on a large machine.
    const Seconds patience(has_answered ? 1.5 : 5);
    guarded([&] {
      const auto reply = worker->poll(patience);
      is_stuck = !reply;
      if (!reply) return lose(name + " did not answer");
      reply->body.get_to(gpus);
      has_answered = true;
      problem.reset();
    });
  }

  template <class Step>
  void guarded(const Step& step) {
    try {
      step();
    } catch (const worker::Failed& failed) {
      const std::string& detail = failed.failure().detail;
      lose(detail.starts_with(name) ? detail : name + ": " + detail);
      worker.reset();  // left unreaped, it would hide a watched command's ended orphans
    }
  }

  void lose(const std::string& why) {
    problem = why;
    for (GpuReadings& gpu : gpus) {
      gpu = {gpu.pci_address, gpu.uuid, gpu.name};
      for (const Sensor& sensor : kSensors) gpu.*sensor.reading = Reading::unknown(why);
    }
  }
};

Monitor::Monitor(worker::Supervisor& supervisor, const std::filesystem::path& sysroot,
                 bool with_occupancy) {
  const auto cards = os::pci_gpus(sysroot);
  for (const std::string source : {"NVML", "sysfs"}) {
    // NVML describes this machine, so under another root it is asked only about cards listed there.
    const bool is_wanted = std::any_of(cards.begin(), cards.end(), [&](const os::PciGpu& card) {
      return (card.vendor_id == os::kNvidiaId) == (source == "NVML");
    });
    if (!is_wanted && (source != "NVML" || sysroot != "/")) continue;
    Feed& feed = *feeds_.emplace_back(std::make_unique<Feed>());
    feed.name = source;
    feed.worker.emplace(supervisor, kSensorService);
    feed.worker->send(
        {{"source", source}, {"sysroot", sysroot.string()}, {"occupancy", with_occupancy}});
  }
}

Monitor::~Monitor() {
  for (const auto& feed : feeds_) {
    if (feed->worker) feed->worker->dismiss();
  }
}

std::vector<GpuReadings> Monitor::sample(bool fresh_totals) {
  for (const auto& feed : feeds_) feed->ask(fresh_totals);
  std::vector<GpuReadings> gpus;
  for (const auto& feed : feeds_) {
    feed->listen();
    gpus.insert(gpus.end(), feed->gpus.begin(), feed->gpus.end());
  }
  std::stable_sort(gpus.begin(), gpus.end(), [](const GpuReadings& one, const GpuReadings& other) {
    return one.pci_address < other.pci_address;
  });
  return gpus;
}

std::vector<std::string> Monitor::problems() const {
  std::vector<std::string> all;
  for (const auto& feed : feeds_) {
    if (feed->problem) all.push_back(*feed->problem);
  }
  return all;
}

const GpuReadings* readings_of(const Device& device, const std::vector<GpuReadings>& gpus) {
  for (const GpuReadings& gpu : gpus) {
    if (gpu.uuid && gpu.uuid == device.uuid) return &gpu;
  }
  for (const GpuReadings& gpu : gpus) {
    if (gpu.pci_address == device.pci_address) return &gpu;
  }
  const auto may_be_it = [&](const GpuReadings& gpu) { return may_be_at(device, gpu.pci_address); };
  if (std::count_if(gpus.begin(), gpus.end(), may_be_it) != 1) return nullptr;
  return &*std::find_if(gpus.begin(), gpus.end(), may_be_it);
}

}  // namespace gpucheck::telemetry
