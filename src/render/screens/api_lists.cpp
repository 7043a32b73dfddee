#include "api_lists.hpp"

#include <fmt/format.h>

#include "../layout.hpp"
#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "names.hpp"

namespace gpucheck::render {
namespace {

bool has_passed(const Report& report, Api api) {
  return report.apis && std::ranges::any_of(*report.apis, [&](const ApiStatus& card) {
           return card.api == api && card.status == Outcome::pass;
         });
}

bool is_broken(const ApiStatus& card) {
  return !card.status || card.status == Outcome::driver_failure;
}

std::string with_cause(std::string verdict, const std::optional<std::string>& cause) {
  if (cause && length_of(verdict + *cause) < kSummaryLength) verdict += ' ' + *cause;
  return verdict;
}

}  // namespace

std::optional<std::string> verdict_on_apis(const Report& report) {
  if (!report.apis ||
      (report.status != Status::pass && report.status != Status::no_device &&
       report.status != Status::driver_failure) ||
      has_finding(report, Code::deadline_passed) ||
      (report.status != Status::pass &&
       (has_finding(report, Code::gpu_lost) || has_finding(report, Code::gpu_needs_reset) ||
        has_finding(report, Code::gpu_needs_replacing) ||
        has_finding(report, Code::unknown_device))))
    return std::nullopt;
  bool has_neither = false;
  for (const ApiStatus& opencl : *report.apis) {
    for (const ApiStatus& cuda : *report.apis) {
      if (opencl.api != Api::opencl || cuda.api != Api::cuda ||
          (cuda.pci_address && opencl.pci_address != cuda.pci_address))
        continue;
      // Where the API works on another card, say which one is meant.
      const std::string where =
          "On the card at " + opencl.pci_address.value_or("an unknown address");
      if (opencl.status == Outcome::pass && is_broken(cuda) && has_passed(report, Api::cuda))
        return where + ", OpenCL works and CUDA does not.";
      if (cuda.status == Outcome::pass && is_broken(opencl) && has_passed(report, Api::opencl))
        return where + ", CUDA works and OpenCL does not.";
      if (opencl.status == Outcome::pass && is_broken(cuda))
        return with_cause("OpenCL works; CUDA does not.", cuda.cause);
      if (cuda.status == Outcome::pass && is_broken(opencl))
        return opencl.status ? "CUDA works; OpenCL does not." : "CUDA works; OpenCL is not set up.";
      has_neither = has_neither || (!opencl.status && !cuda.status);
    }
  }
  // Doctor leads with the cause.
  if (has_neither && std::holds_alternative<CheckPayload>(report.payload) &&
      count_gpus(report) == 0 && report.status == Status::no_device &&
      !has_passed(report, Api::cuda))
    return "No GPU was found, by OpenCL or by CUDA.";
  return std::nullopt;
}

std::string what_works(const Report& report, const Device& device) {
  const auto has_result = [&](Api api) {
    return has_passed(report, api) ||
           std::ranges::any_of(report.results, [&](const Result& result) {
             return result.api() == api && result.status == Outcome::pass &&
                    device_of(report, result.device).type == DeviceType::gpu;
           });
  };
  const bool is_all_there_is = !contains(device.vendor.value_or(""), "NVIDIA") ||
                               (has_result(Api::opencl) && has_result(Api::cuda));
  if (device.type != DeviceType::gpu) return std::string(apis::title_of(device.id.api));
  if (is_all_there_is) return "GPU compute";
  const bool ran_as_twin = has_result(Api::cuda) && !has_result(Api::opencl);
  return std::string(apis::title_of(ran_as_twin ? Api::cuda : device.id.api));
}

std::string cuda_trial_line(const Report& report, const Style& style) {
  const bool is_listed = std::ranges::any_of(
      report.devices, [](const Device& device) { return device.id.api == Api::cuda; });
  return has_passed(report, Api::cuda) && !is_listed
             ? labelled("CUDA", "passed a short checked run; --api cuda times it", style)
             : "";
}

std::string api_ratio_lines(const Report& report, const Results& results, const Style& style) {
  std::string text;
  for (const Result* cuda : results) {
    for (const Result* opencl : results) {
      if (cuda->device.api != Api::cuda ||
          device_of(report, cuda->device).same_as != opencl->device ||
          cuda->status != Outcome::pass || opencl->status != Outcome::pass)
        continue;
      std::vector<std::string> ratios;
      if (cuda->seconds.total && cuda->throughput && opencl->throughput)
        ratios.push_back(
            fmt::format("{:.2f}x", cuda->throughput->value / opencl->throughput->value));
      for (const Metric& own : cuda->seconds.total ? std::vector<Metric>() : cuda->figures) {
        for (const Metric& other : opencl->figures) {
          if (own.name == other.name && own.value && other.value)
            ratios.push_back(fmt::format("{} {:.2f}x", metric_label(*cuda, own),
                                         own.speed_ratio_to(*other.value)));
        }
      }
      text += labelled("CUDA",
                       fmt::format("speed of {} over {}: {}", cuda->device, opencl->device,
                                   fmt::join(ratios, ", ")),
                       style);
    }
  }
  return text;
}

}  // namespace gpucheck::render
