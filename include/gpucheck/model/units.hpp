#pragma once

// Formats numbers for display: three significant digits, and kUnknown for a missing value.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpucheck {

inline constexpr const char* kUnknown = "-";

/// "1.28 T".
std::string with_prefix(std::optional<double> value, std::string_view unit = {});

/// "10 ms" for "10.0 ms".
std::string without_zero_decimals(std::string text);

/// "1.40 ms".
std::string duration_text(std::optional<double> seconds);

/// "66.1 TFLOPS".
std::string flops_text(std::optional<double> operations_per_second);

/// "54.2 GB/s", for a unit as JSON names it. Operations are FLOPS where the metric is named after a
/// floating-point type, and else OPS.
std::string quantity_text(std::optional<double> value, std::string_view unit,
                          std::string_view metric);

/// "140 GiB".
std::string bytes_text(std::optional<std::uint64_t> bytes);

/// Never rounded: "20 M", but "1,048,576".
std::string count_text(std::uint64_t count);

/// "82.0x".
std::string ratio_text(double ratio);

/// "80x": to a multiple of 1, 2 or 5 that is no finer than `uncertainty`, a fraction of the ratio.
std::string rounded_ratio_text(double ratio, double uncertainty);

}  // namespace gpucheck
