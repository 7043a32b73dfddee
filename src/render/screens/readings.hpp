#pragma once

// Sensor readings in words.

#include <optional>
#include <string>

#include "gpucheck/model/readings.hpp"

namespace gpucheck::render {

/// "54 °C" for the format "{:.0f} °C", or kUnknown.
std::string figure_text(std::optional<double> value, const char* format, double divisor = 1);

std::string memory_text(std::optional<double> bytes);

/// "Gen5 x16", or nothing if either is unknown.
std::optional<std::string> link_text(const Reading& generation, const Reading& lanes);

/// "not throttled", "throttled (thermal)", or nothing if that is unknown.
std::optional<std::string> throttle_text(const GpuReadings& gpu);

/// "99% busy, 1980 MHz, 612 W, 54 °C", leaving out what is unknown.
std::string brief_readings(const GpuReadings& gpu);

/// Whether Task Manager's graphs leave out this engine until the user picks it.
bool is_ungraphed(const std::optional<std::string>& engine);

/// The busiest process's engine, if Task Manager would miss a load on it.
std::optional<std::string> ungraphed_engine(const GpuReadings& gpu);

std::string task_manager_text(const std::string& engine);

}  // namespace gpucheck::render
