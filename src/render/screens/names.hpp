#pragma once

#include <string>

#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::render {

/// A device's name without trademarks and driver prefixes: "Intel Xeon (PoCL)".
std::string short_name(const Device& device);

std::string subject_name(const Report& report, const Chain& chain);

/// "kernel driver" for "kernel_driver".
std::string spaced(std::string_view identifier);

/// "Pinned upload" for "pinned_upload".
std::string title_case(std::string_view name);

/// As its workload declares it, or else made from its name.
std::string metric_label(const Result& result, const Metric& metric);

}  // namespace gpucheck::render
