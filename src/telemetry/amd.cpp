#include <algorithm>
#include <cmath>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "gpucheck/os/system.hpp"
#include "sysfs.hpp"

namespace gpucheck::telemetry {
namespace {

// Lines read "2: 900Mhz *". They are not sorted, and may all be 0.
Reading highest_level(const Path& file) {
  double highest = 0;
  for (const std::string& line : split(os::read_if_possible(file).value_or(""), "\n")) {
    highest = std::max(highest, leading_number(line.substr(line.find(':') + 1)).value_or(0));
  }
  return highest > 0 ? Reading::of(highest * 1e6)
                     : Reading::unknown("the driver lists no clock levels");
}

// The memory controller's counts: "ue: N" and "ce: N".
Reading memory_errors(const Path& card, const char* kind) {
  const auto count =
      os::field_of(os::read_if_possible(card / "ras/umc_err_count").value_or(""), kind, ':');
  const auto number = leading_number(count.value_or(""));
  return number ? Reading::of(*number) : Reading::unknown("the card has no ECC, or it is off");
}

}  // namespace

void read_amd(const Path& card, GpuReadings& gpu) {
  const Path hwmon = hwmon_of(card);
  gpu.load_percent = read_number(card / "gpu_busy_percent");
  gpu.memory_used_bytes = read_number(card / "mem_info_vram_used");
  gpu.memory_total_bytes = read_number(card / "mem_info_vram_total");
  gpu.core_clock_hz = read_number(hwmon / "freq1_input");
  gpu.max_core_clock_hz = highest_level(card / "pp_dpm_sclk");
  gpu.memory_clock_hz = read_number(hwmon / "freq2_input");
  gpu.temperature_celsius = read_number(hwmon_channel(hwmon, "temp", "edge"), 1e-3);
  gpu.power_watts = either(read_number(hwmon / "power1_average", 1e-6),
                           read_number(hwmon / "power1_input", 1e-6));
  gpu.power_limit_watts = read_number(hwmon / "power1_cap", 1e-6);
  gpu.fan_rpm = read_number(hwmon / "fan1_input");
  gpu.fan_percent = read_number(hwmon / "pwm1");
  if (gpu.fan_percent.value) gpu.fan_percent.value = std::round(*gpu.fan_percent.value * 100 / 255);
  gpu.ecc_corrected_errors = memory_errors(card, "ce");
  gpu.ecc_uncorrected_errors = memory_errors(card, "ue");
}

}  // namespace gpucheck::telemetry
