#include "history.hpp"

#include <algorithm>

#include "gpucheck/model/statistics.hpp"

namespace gpucheck::workloads::stress {
namespace {

std::optional<double> increase(const Reading& before, const Reading& now) {
  if (!before.value || !now.value) return std::nullopt;
  return std::max(*now.value - *before.value, 0.0);
}

}  // namespace

void StressHistory::add_update(const Update& update, StressRecord& record) {
  const std::vector<StressError> earlier = std::exchange(record.progress, update.progress).errors;
  std::optional<double> celsius = record.latest.temperature_celsius;
  if (record.trace.empty() && before_) celsius = before_->temperature_celsius.value;
  for (std::size_t i = 0; i < record.progress.errors.size(); ++i)
    record.progress.errors[i].temperature_celsius =
        i < earlier.size() ? earlier[i].temperature_celsius : celsius;
  tensor_phase_seconds_ = update.tensor_phase_seconds;
  if (update.operations_per_second) add_speed(*update.operations_per_second, record);
}

void StressHistory::add_speed(double operations_per_second, StressRecord& record) {
  // Take the median over a second or two at each end, so that one slow launch has no effect.
  constexpr std::size_t kWindow = 7;
  std::vector<double>& speeds = first_speeds_.size() < kWindow ? first_speeds_ : last_speeds_;
  speeds.push_back(operations_per_second);
  if (speeds.size() > kWindow) speeds.erase(speeds.begin());
  record.first_operations_per_second = median(first_speeds_);
  record.last_operations_per_second = median(speeds);
  if (last_speeds_.size() == kWindow)
    record.speed_lost_percent = 100 * (1 - median(last_speeds_) / median(first_speeds_));
}

void StressHistory::add_sample(double elapsed_seconds, const GpuReadings* gpu,
                               StressRecord& record) {
  constexpr double kSensorLagSeconds = 1;  // utilization and power sensors average over this long
  const GpuReadings now = gpu != nullptr ? *gpu : GpuReadings();
  record.latest = {elapsed_seconds,         record.last_operations_per_second,
                   now.load_percent.value,  now.temperature_celsius.value,
                   now.core_clock_hz.value, now.power_watts.value};
  trace_.offer(record.latest, record.trace);

  if (record.peak_temperature_celsius && !now.temperature_celsius.value && !sensors_lost_at_)
    sensors_lost_at_ = elapsed_seconds;
  record.peak_temperature_celsius =
      std::max(record.peak_temperature_celsius, now.temperature_celsius.value);
  if (now.load_percent.value && elapsed_seconds >= kSensorLagSeconds) {
    load_sum_ += *now.load_percent.value;
    record.mean_load_percent = load_sum_ / ++load_samples_;
  }
  if (tensor_phase_seconds_ >= kSensorLagSeconds && now.power_watts.value &&
      now.power_limit_watts.value) {
    power_sum_ += *now.power_watts.value;
    limit_sum_ += *now.power_limit_watts.value;
    record.tensor_power_watts = power_sum_ / ++power_samples_;
    record.power_limit_watts = limit_sum_ / power_samples_;
  }
  if (now.throttle_reasons) {
    throttled_samples_ += now.throttle_reasons->empty() ? 0 : 1;
    record.throttled_percent = 100 * throttled_samples_ / ++throttle_samples_;
    std::vector<std::string>& known = record.throttle_reasons;
    for (const std::string& reason : *now.throttle_reasons) {
      if (std::ranges::count(known, reason) == 0) known.push_back(reason);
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
