// The lines that `watch` prints for each sample, as text or CSV.

#include <fmt/format.h>

#include "escaping.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/render/text.hpp"
#include "screens/readings.hpp"

namespace gpucheck::render {

std::string sample_line(const System& system, const WatchPayload& sample) {
  std::vector<std::string> parts;
  for (const GpuReadings& gpu : sample.gpus) {
    std::string part = gpu.pci_address + ' ' + brief_readings(gpu);
    if (gpu.memory_used_bytes.value) part += ", " + memory_text(gpu.memory_used_bytes.value);
    if (gpu.throttle_reasons && !gpu.throttle_reasons->empty()) part += ", " + *throttle_text(gpu);
    if (const auto engine = ungraphed_engine(gpu))
      part += fmt::format(", on engine {} (Task Manager may not graph it)", *engine);
    parts.push_back(part);
  }
  return fmt::format("{}  {}\n", system.time, fmt::join(parts, " | "));
}

// Columns keep their positions, so a sensor that is added to kSensors comes after `state`.
constexpr std::ptrdiff_t kSensorsBeforeState = 21;

std::string csv_header() {
  std::vector<std::string_view> names;
  names.reserve(kSensors.size());
  for (const Sensor& sensor : kSensors) names.push_back(sensor.name);
  names.insert(names.begin() + kSensorsBeforeState, {"throttle_reasons", "state"});
  return fmt::format("time,elapsed_seconds,pci_address,name,{}\n", joined(names, ","));
}

std::string csv_rows(const System& system, const WatchPayload& sample) {
  std::string rows;
  for (const GpuReadings& gpu : sample.gpus) {
    std::vector<std::string> cells;
    for (const Sensor& sensor : kSensors) {
      const auto value = (gpu.*sensor.reading).value;
      cells.push_back(value ? fmt::format("{:.15g}", *value) : "");
    }
    const auto& reasons = gpu.throttle_reasons;
    const std::string throttle = !reasons ? "" : reasons->empty() ? "none" : joined(*reasons, " ");
    cells.insert(cells.begin() + kSensorsBeforeState, {throttle, std::string(name_of(gpu.state))});
    rows += fmt::format("{},{:.3f},{},{},{}\n", system.time, sample.elapsed_seconds.value_or(0),
                        csv_text(gpu.pci_address), csv_text(gpu.name), joined(cells, ","));
  }
  return rows;
}

}  // namespace gpucheck::render
