#include "gpucheck/workloads/sensors.hpp"

#include <algorithm>
#include <thread>

namespace gpucheck::workloads {

void Sensors::read_idle() {
  idle = monitor.sample(true);
  // On AMD and Intel, a process's load is the difference of two samples.
  const auto lacks_a_load = [](const GpuReadings& gpu) {
    return gpu.processes &&
           std::any_of(gpu.processes->begin(), gpu.processes->end(),
                       [](const ProcessUse& use) { return !use.is_compute && !use.load_percent; });
  };
  if (std::none_of(idle.begin(), idle.end(), lacks_a_load)) return;
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  idle = monitor.sample();
}

}  // namespace gpucheck::workloads
