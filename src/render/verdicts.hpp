#pragma once

// What every screen starts and ends with. Each command's verdict stands beside its screen.

#include <string>
#include <string_view>

#include "gpucheck/model/report.hpp"
#include "gpucheck/render/text.hpp"
#include "layout.hpp"

namespace gpucheck::render {

/// Good, bad, or caution for a pass with a reservation and for an interrupted run.
Tone tone_of(const Report& report);

/// The report's summary, in the colour of its status.
std::string headline(const Report& report, const Style& style);

/// Each finding with its evidence and fix, errors first.
std::string findings_text(const Report& report, const Style& style);

/// Within `room`. Only the name gives way, so that the verdict is always whole.
std::string around_name(std::string_view before, const std::string& name, std::string_view after,
                        std::size_t room);
/// Within kSummaryLength.
std::string around_name(std::string_view before, const Device& device, std::string_view after);

std::string check_text(const Report& report, const Style& style);
std::string bench_text(const Report& report, const BenchPayload& bench, const Style& style);
std::string sweep_text(const Report& report, const Style& style);
std::string stress_text(const Report& report, const Style& style);
std::string compare_text(const Report& report, const Comparison& comparison, const Style& style);
std::string doctor_text(const Report& report, const std::vector<Chain>& chains, const Style& style);
std::string chains_text(const Report& report, const std::vector<Chain>& chains, const Style& style);
std::string occupancy_text(const Report& report, const OccupancyPayload& payload, bool is_study,
                           const Style& style);
std::string list_text(const Report& report, const Style& style);
std::string program_text(const Report& report, const ProgramPayload& program, const Style& style);

std::string verdict_of_pass(const Report& report);
std::string verdict_of_multi_device(const Report& report, const BenchPayload& bench);
std::string verdict_of_list(const Report& report);
std::string verdict_of_doctor(const Report& report);
std::string verdict_of_occupancy(const Report& report, const OccupancyPayload& payload);
std::string verdict_of_sweep(const Report& report);
std::string verdict_of_stress(const Report& report);
std::string verdict_of_comparison(const Comparison& comparison);
std::string verdict_on_command(const CommandUse& use, std::size_t room = kSummaryLength);

}  // namespace gpucheck::render
