#include "gpucheck/model/json.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gpucheck/model/text.hpp"

namespace gpucheck {

namespace {

std::string_view name_of(Stage stage) {
  return std::array{"loading", "context", "building", "running"}.at(
      static_cast<std::size_t>(stage));
}
std::string_view name_of(CheckStatus status) {
  return std::array{"pass", "fail", "inconclusive", "not_run"}.at(static_cast<std::size_t>(status));
}

template <class Value>
void read_field(const Json& json, const char* key, Value& value) {
  const auto& fields = json.get_ref<const Json::object_t&>();
  const auto found = std::find_if(fields.begin(), fields.end(),
                                  [&](const auto& field) { return field.first == key; });
  if (found == fields.end()) return;
  if constexpr (std::is_same_v<Value, double>) {
    value = found->second.is_null() ? NAN
                                    : found->second.template get<double>();  // as a NaN is written
  } else {
    found->second.get_to(value);
  }
}

}  // namespace

// The values run from 0 to `last`. One that a later release adds reads as `unknown`.
// NOLINTBEGIN(bugprone-macro-parentheses): Type is a type
#define GPUCHECK_JSON_ENUM(Type, last, unknown)                                \
  void to_json(Json& json, const Type& value) { json = name_of(value); }       \
  void from_json(const Json& json, Type& value) {                              \
    value = Type::unknown;                                                     \
    for (int i = 0; i <= static_cast<int>(Type::last); ++i) {                  \
      if (json.get_ref<const std::string&>() == name_of(static_cast<Type>(i))) \
        value = static_cast<Type>(i);                                          \
    }                                                                          \
  }
#define GPUCHECK_JSON_READ(member) read_field(json, #member, value.member);
#define GPUCHECK_JSON_BOTH_WAYS(Type, ...)                                     \
  GPUCHECK_JSON_WRITER(Type, __VA_ARGS__)                                      \
  void from_json(const Json& json, Type& value) {                              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUCHECK_JSON_READ, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUCHECK_JSON_ENUM(DeviceType, host, accelerator)
GPUCHECK_JSON_ENUM(Outcome, skipped, skipped)
GPUCHECK_JSON_ENUM(CheckStatus, not_run, not_run)
GPUCHECK_JSON_ENUM(Severity, note, error)
GPUCHECK_JSON_ENUM(Certainty, suspected, suspected)
GPUCHECK_JSON_ENUM(Status, interrupted, usage_error)
GPUCHECK_JSON_ENUM(Stage, running, loading)
GPUCHECK_JSON_ENUM(Link, result, result)

void to_json(Json& json, const Property& property) {
  json = {{"name", property.name}, {"value", nullptr}, {"error", property.error}};
  std::visit(
      [&]<class T>(const T& value) {
        if constexpr (!std::is_same_v<T, std::monostate>) json["value"] = value;
      },
      property.value);
}

void from_json(const Json& json, Property& property) {
  json.at("name").get_to(property.name);
  json.at("error").get_to(property.error);
  const Json& value = json.at("value");
  if (value.is_boolean()) property.value = value.get<bool>();
  if (value.is_number()) property.value = value.get<std::uint64_t>();
  if (value.is_string()) property.value = value.get<std::string>();
  if (value.is_array()) property.value = value.get<std::vector<std::uint64_t>>();
}

GPUCHECK_JSON_BOTH_WAYS(Platform, index, name, vendor, version, error)
GPUCHECK_JSON_BOTH_WAYS(Device, id, name, type, platform, vendor, compute_units, shader_cores,
                        clock_hz, memory_bytes, driver_version, opencl_version, pci_address, uuid,
                        same_as, properties)
GPUCHECK_JSON_BOTH_WAYS(AsianJob, spot, strike, rate, maturity_years, fixings, include_spot, sigmas,
                        paths, seed)
GPUCHECK_JSON_BOTH_WAYS(AsianValue, sigma, price, price_error, vega, vega_error, exact_price,
                        exact_vega)
GPUCHECK_JSON_BOTH_WAYS(Check, name, status, detail)
GPUCHECK_JSON_BOTH_WAYS(Timing, kernel, total, build, spread, samples)
GPUCHECK_JSON_BOTH_WAYS(Throughput, value, unit)
GPUCHECK_JSON_BOTH_WAYS(Speedup, value, against)
GPUCHECK_JSON_BOTH_WAYS(Figure, name, unit, value, spread, limit, share_of_limit, reason)
GPUCHECK_JSON_BOTH_WAYS(StressError, test, place, count, expected, found, flipped_bits,
                        first_seconds)
GPUCHECK_JSON_BOTH_WAYS(StressProgress, elapsed_seconds, allocated_bytes, tested_bytes,
                        memory_passes, compute_launches, error_count, errors, allocation_failure)
GPUCHECK_JSON_BOTH_WAYS(TraceSample, elapsed_seconds, operations_per_second, load_percent,
                        temperature_celsius, core_clock_hz, power_watts)
GPUCHECK_JSON_BOTH_WAYS(StressRecord, progress, free_bytes, wanted_bytes,
                        first_operations_per_second, last_operations_per_second, speed_lost_percent,
                        mean_load_percent, peak_temperature_celsius, throttled_percent,
                        throttle_reasons, new_ecc_corrected_errors, new_ecc_uncorrected_errors,
                        trace)
GPUCHECK_JSON_BOTH_WAYS(WorkloadInfo, name, description)
GPUCHECK_JSON_BOTH_WAYS(Share, fraction, throughput_alone)
GPUCHECK_JSON_BOTH_WAYS(SweepPoint, size, upload_seconds, kernel_seconds, download_seconds,
                        total_seconds, threads)
GPUCHECK_JSON_BOTH_WAYS(BreakEven, with_transfers, on_device, dominated_by)
GPUCHECK_JSON_BOTH_WAYS(Result, workload, device, requested, status, reason, failed_while, seconds,
                        throughput, speedup, job, auto_sized, compiler_options, size, values,
                        figures, share, points, break_even, stress, checks, idle, loaded)
GPUCHECK_JSON_BOTH_WAYS(Teamwork, workload, seconds, throughput, efficiency, values)
GPUCHECK_JSON_BOTH_WAYS(Finding, code, severity, certainty, device, cause, evidence, fix)
GPUCHECK_JSON_BOTH_WAYS(LinkState, link, holds, detail)
GPUCHECK_JSON_BOTH_WAYS(Chain, subject, pci_address, device, links, finding)
GPUCHECK_JSON_BOTH_WAYS(GpuUse, pci_address, name, was_shared, mean_load_percent, peak_load_percent,
                        peak_memory_bytes, mean_encoder_percent, mean_decoder_percent,
                        energy_joules)
GPUCHECK_JSON_BOTH_WAYS(CommandUse, command, exit_code, wall_seconds, cpu_seconds, used_gpu, reason,
                        gpus)
GPUCHECK_JSON_BOTH_WAYS(Improvement, change, value, warps, needs_others)
GPUCHECK_JSON_BOTH_WAYS(Occupancy, groups, warps, max_warps, limited_by, improvements)
GPUCHECK_JSON_BOTH_WAYS(KernelOccupancy, name, architecture, group_size, registers, spilled_bytes,
                        local_memory_bytes, occupancy, steps_per_second, achieved_percent)
GPUCHECK_JSON_BOTH_WAYS(ParallelismSample, items_per_unit, chains, occupancy_percent,
                        operations_per_second)
GPUCHECK_JSON_BOTH_WAYS(System, hostname, node, os, cpu, time)

GPUCHECK_JSON_BOTH_WAYS(Trace, device, samples)
GPUCHECK_JSON_BOTH_WAYS(ComparedRun, source, hostname, time, summary, has_failed, lacks_gpu,
                        was_compared, gpus)
GPUCHECK_JSON_BOTH_WAYS(Pairing, workload, figure, unit, first_device, second_device, first, second,
                        ratio, is_notable)
GPUCHECK_JSON_BOTH_WAYS(Group, model, workload, job, figure, unit, count, median, least, most)
GPUCHECK_JSON_BOTH_WAYS(Outlier, hostname, device, workload, ratio, model, figure, unit, value,
                        source)
GPUCHECK_JSON_BOTH_WAYS(Comparison, outliers, groups, pairs, runs)

void to_json(Json& json, const Report& report) {
  json = {{"schema", kSchema},
          {"command", report.command},
          {"status", report.status},
          {"summary", shortened(report.summary, kSummaryLength)},
          {"tool", {{"name", "gpucheck"}, {"version", report.tool_version}}},
          {"system", report.system},
          {"platforms", report.platforms},
          {"devices", report.devices},
          {"results", report.results},
          {"findings", report.findings}};
  const auto is_of = [&](std::string_view command) {
    return report.command == command || report.command == "report";
  };
  if (report.omits_devices) json["omits_devices"] = true;
  if (!report.together.empty()) json["together"] = report.together;
  if (!report.workloads.empty()) json["workloads"] = report.workloads;
  if (is_of("doctor")) json["chains"] = report.chains;
  if (report.command == "watch") {
    json["elapsed_seconds"] = report.elapsed_seconds;
    json["gpus"] = report.gpus;
    json["command_use"] = report.command_use;
  }
  if (is_of("occupancy")) {
    json["occupancy"] = report.kernels.empty() ? std::nullopt : report.kernels.front().occupancy;
    json["kernels"] = report.kernels;
    json["parallelism"] = report.parallelism;
  }
  if (report.command == "report") json["traces"] = report.traces;
  if (report.command == "compare") json.update(Json(report.comparison));
}

void from_json(const Json& json, Report& value) {
  value = {};
  json.at("command").get_to(value.command);
  json.at("status").get_to(value.status);
  json.at("devices").get_to(value.devices);
  json.at("results").get_to(value.results);
  read_field(json.at("tool"), "version", value.tool_version);
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(
      GPUCHECK_JSON_READ, summary, system, platforms, findings, together, workloads, chains,
      elapsed_seconds, gpus, command_use, kernels, parallelism, traces, omits_devices))
  if (value.command == "compare") json.get_to(value.comparison);
}

}  // namespace gpucheck
