#include "chronicle.hpp"

#include <algorithm>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::workloads::stress {
namespace {

std::optional<double> increase(const Reading& before, const Reading& now) {
  if (!before.value || !now.value) return std::nullopt;
  return std::max(*now.value - *before.value, 0.0);
}

}  // namespace

void Chronicle::add_speed(double operations_per_second, StressRecord& record) {
  // A second or two at each end, so that one slow launch counts for nothing.
  constexpr std::size_t kWindow = 7;
  std::vector<double>& speeds = first_speeds_.size() < kWindow ? first_speeds_ : last_speeds_;
  speeds.push_back(operations_per_second);
  if (speeds.size() > kWindow) speeds.erase(speeds.begin());
  record.first_operations_per_second = median(first_speeds_);
  record.last_operations_per_second = median(speeds);
  if (last_speeds_.size() == kWindow)
    record.speed_lost_percent = 100 * (1 - median(last_speeds_) / median(first_speeds_));
}

void Chronicle::add_sample(double elapsed_seconds, const GpuReadings* gpu, StressRecord& record) {
  constexpr double kSensorLagSeconds = 1;  // a load sensor averages over as much
  const GpuReadings now = gpu != nullptr ? *gpu : GpuReadings();
  record.latest = {elapsed_seconds,         record.last_operations_per_second,
                   now.load_percent.value,  now.temperature_celsius.value,
                   now.core_clock_hz.value, now.power_watts.value};
  trace_.offer(record.latest, record.trace);

  if (record.peak_temperature_celsius && !now.temperature_celsius.value && !blind_since_)
    blind_since_ = elapsed_seconds;
  record.peak_temperature_celsius =
      std::max(record.peak_temperature_celsius, now.temperature_celsius.value);
  if (now.load_percent.value && elapsed_seconds >= kSensorLagSeconds) {
    load_sum_ += *now.load_percent.value;
    record.mean_load_percent = load_sum_ / ++load_samples_;
  }
  if (now.throttle_reasons) {
    throttled_samples_ += now.throttle_reasons->empty() ? 0 : 1;
    record.throttled_percent = 100 * throttled_samples_ / ++throttle_samples_;
    std::vector<std::string>& known = record.throttle_reasons;
    for (const std::string& reason : *now.throttle_reasons) {
      if (std::count(known.begin(), known.end(), reason) == 0) known.push_back(reason);
    }
  }
  if (!before_) return;
  record.new_ecc_corrected_errors =
      std::max(record.new_ecc_corrected_errors,
               increase(before_->ecc_corrected_errors, now.ecc_corrected_errors));
  record.new_ecc_uncorrected_errors =
      std::max(record.new_ecc_uncorrected_errors,
               increase(before_->ecc_uncorrected_errors, now.ecc_uncorrected_errors));
}

}  // namespace gpucheck::workloads::stress
