#include "../sections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../health_text.hpp"
#include "../layout.hpp"
#include "../verdicts.hpp"
#include "gpucheck/model/overloaded.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "gpucheck/render/formats.hpp"
#include "names.hpp"
#include "readings.hpp"

namespace gpucheck::render {
namespace {

std::string traces_text(const std::vector<Trace>& traces, const Style& style) {
  std::vector<Row> rows;
  for (const Trace& trace : traces) {
    const auto peak = [&](std::optional<double> TraceSample::*sensor, const char* format,
                          double divisor = 1) -> Cell {
      std::optional<double> most;
      for (const TraceSample& sample : trace.samples) most = std::max(most, sample.*sensor);
      return {figure_text(most, format, divisor)};
    };
    rows.push_back({{to_string(trace.device)},
                    peak(&TraceSample::load_percent, "{:.0f}%"),
                    peak(&TraceSample::temperature_celsius, "{:.0f} °C"),
                    peak(&TraceSample::core_clock_hz, "{:.0f} MHz", 1e6),
                    peak(&TraceSample::power_watts, "{:.0f} W")});
  }
  return table({{"Id", Column::left}, {"Load"}, {"Temperature"}, {"Clock"}, {"Power"}}, rows,
               style);
}

std::string link_text(const GpuReadings& gpu) {
  const auto link = [](const Reading& generation, const Reading& lanes) {
    return generation.value && lanes.value
               ? fmt::format("PCIe {:.0f} x{:.0f}", *generation.value, *lanes.value)
               : kUnknown;
  };
  const std::string most = link(gpu.pcie_max_generation, gpu.pcie_max_lanes);
  const std::string now = link(gpu.pcie_generation, gpu.pcie_lanes);
  return most == now || most == kUnknown ? now : fmt::format("{}, of {}", now, most);
}

// Under load, because an idle card lowers its link.
std::string cards_text(const Report& report, const Style& style) {
  std::vector<Row> rows;
  for (const Device& device : report.devices) {
    const auto result = std::ranges::find_if(
        report.results, [&](const Result& one) { return one.device == device.id && one.loaded; });
    if (result == report.results.end()) continue;
    const GpuReadings& gpu = *result->loaded;
    Cell limit{figure_text(gpu.power_limit_watts.value, "{:.0f} W")};
    if (gpu.has_lowered_power_limit())
      limit = {limit.text + figure_text(gpu.default_power_limit_watts, ", from {:.0f} W"),
               Tone::caution};
    rows.push_back({{to_string(device.id)}, {short_name(device)}, {link_text(gpu)}, limit});
  }
  return table({{"Id", Column::left},
                {"Card", Column::shrinking},
                {"Link under load", Column::left},
                {"Power limit"}},
               rows, style);
}

std::string fenced(const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence + "text\n" + text + fence + '\n';
}

}  // namespace

std::vector<Section> sections_of(const Report& report, const Style& style) {
  Report bare = report;
  bare.summary.clear();
  bare.findings.clear();
  bare.health.reset();
  const auto with_results = [&](const auto& belongs) {
    Report part = bare;
    std::erase_if(part.results, [&](const Result& result) { return !belongs(result); });
    return part;
  };
  const auto is_sweep = [&](const Result& result) {
    return !result.points.empty() || result.workload == workloads::default_sweep().name;
  };
  std::vector<Section> sections;
  std::vector<Chain> chains;
  std::vector<Trace> traces;
  const auto add_results = [&](const BenchPayload& bench) {
    sections = {{"Benchmarks", bench_text(with_results(std::not_fn(is_sweep)), bench, style)},
                {"Break-even", sweep_text(with_results(is_sweep), style)}};
  };
  const auto add_occupancy = [&](const OccupancyPayload& payload, bool is_study) {
    sections.push_back({"Occupancy", occupancy_text(bare, payload, is_study, style)});
  };
  std::visit(
      Overloaded{
          add_results,
          [&](const SweepPayload&) {
            sections = {{"Break-even", sweep_text(bare, style)}};
          },
          [&](const StressPayload&) {
            sections = {{"Stress", stress_text(bare, style)}};
          },
          [&](const DoctorPayload& doctor) { chains = doctor.chains; },
          [&](const WatchPayload& sample) {
            if (sample.gpus.empty()) return;
            sections = {{"Use of the GPU",
                         wrapped("", trimmed(sample_line(report.system, sample)), style)}};
          },
          [&](const ProgramPayload& program) {
            sections = {{"Use of the GPU", program_text(bare, program, style)}};
            chains = program.chains;
          },
          [&](const OccupancyPayload& payload) { add_occupancy(payload, !report.results.empty()); },
          [&](const ReportPayload& whole) {
            add_results({});
            add_occupancy(whole.occupancy, true);
            chains = whole.doctor.chains;
            traces = whole.traces;
          },
          [&](const Comparison& comparison) {
            sections = {{"Comparison", compare_text(bare, comparison, style)}};
          },
          [&](const auto& /*has_only_results*/) { add_results({}); }},
      report.payload);
  const std::vector<Section> machine = {{"Cards", cards_text(report, style)},
                                        {"Highest sensor readings", traces_text(traces, style)},
                                        {"Health", health_details(report, style)},
                                        {"Devices", list_text(bare, style)},
                                        {"Diagnosis", chains_text(report, chains, style)}};
  for (Section section : machine) {
    section.is_of_machine = true;
    sections.push_back(std::move(section));
  }
  std::erase_if(sections, [](const Section& section) { return section.text.empty(); });
  return sections;
}

std::vector<std::string> provenance_of(const Report& report) {
  std::vector<std::string> facts;
  for (const auto& fact : {machine_name(report.system), report.system.os, report.system.cpu}) {
    if (fact) facts.push_back(*fact);
  }
  facts.push_back(fmt::format("gpucheck {} {}, {}", report.tool_version,
                              command_name(report.payload), report.system.time));
  return facts;
}

std::string full_text(const Report& report, const Style& style) {
  std::string facts;
  for (const std::string& fact : provenance_of(report)) facts += wrapped("  ", fact, style);
  std::vector<std::string> parts = {headline(report, style), facts, findings_text(report, style)};
  for (const Section& section : sections_of(report, style))
    parts.push_back(paint(fmt::format("== {} ==", section.title), Tone::strong, style) + "\n\n" +
                    section.text);
  return stacked(parts);
}

std::string text(const Report& report, const Style& style) {
  if (report.is_replay) return full_text(report, style);
  return std::visit(
      Overloaded{
          [&](const UnknownPayload&) { return full_text(report, style); },
          [&](const CheckPayload&) { return check_text(report, style); },
          [&](const ListPayload&) { return list_text(report, style); },
          [&](const BenchPayload& bench) { return bench_text(report, bench, style); },
          [&](const SweepPayload&) { return sweep_text(report, style); },
          [&](const StressPayload&) { return stress_text(report, style); },
          [&](const DoctorPayload& doctor) { return doctor_text(report, doctor.chains, style); },
          [&](const WatchPayload&) { return brief_text(report, style); },
          [&](const ProgramPayload& program) {
            return stacked(
                {program_text(report, program, style), chains_text(report, program.chains, style)});
          },
          [&](const OccupancyPayload& payload) {
            return occupancy_text(report, payload, !report.results.empty(), style);
          },
          [&](const ReportPayload&) { return full_text(report, style); },
          [&](const Comparison& comparison) { return compare_text(report, comparison, style); }},
      report.payload);
}

// All that came from the machine stands in code blocks, where no forum reads markup into it.
std::string markdown(const Report& report) {
  const Style style;
  std::vector<std::string> parts = {"## gpucheck report\n",
                                    fenced(fmt::format("{}\n{}\n", headline(report, style),
                                                       fmt::join(provenance_of(report), "\n")))};
  std::vector<Section> sections = sections_of(report, style);
  if (std::string findings = findings_text(report, style); !findings.empty())
    sections.insert(sections.begin(), {"Findings", findings});
  for (const Section& section : sections)
    parts.push_back(fmt::format("### {}\n\n{}", section.title, fenced(section.text)));
  return stacked(parts);
}

}  // namespace gpucheck::render
