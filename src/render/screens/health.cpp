#include <algorithm>
#include <array>

#include "gpucheck/model/text.hpp"
#include "names.hpp"
#include "screens.hpp"

namespace gpucheck::render {
namespace {

std::string tally_of(const CardHealth& card) {
  const auto count = [&](HealthStatus status) {
    return static_cast<std::size_t>(
        std::ranges::count(card.signals, status, &HealthSignal::status));
  };
  if (count(HealthStatus::unknown) == card.signals.size()) return {};
  std::vector<std::string> parts;
  if (count(HealthStatus::fault) > 0) parts.push_back(counted(count(HealthStatus::fault), "fault"));
  if (count(HealthStatus::warning) > 0)
    parts.push_back(counted(count(HealthStatus::warning), "warning"));
  parts.push_back(counted(count(HealthStatus::healthy), "good signal"));
  if (count(HealthStatus::unknown) > 0)
    parts.push_back(fmt::format("{} unknown", count(HealthStatus::unknown)));
  return joined(parts, ", ");
}

}  // namespace

void add_health_signals(const Report& report, Blocks& out) {
  constexpr std::array kTones = {Tone::plain, Tone::faint, Tone::caution, Tone::bad};
  const auto add_line = [&](HealthStatus status, const std::string& line) {
    out.field(std::string(name_of(status)), line, kTones.at(static_cast<std::size_t>(status)));
  };
  for (const CardHealth& card : report.health.value_or(std::vector<CardHealth>())) {
    out.heading(fmt::format("Health of {} {}", card.label(), card.name));
    Notes unknown;
    for (const HealthSignal& signal : card.signals) {
      if (signal.status == HealthStatus::unknown) {
        unknown.add(signal.detail, signal.name);
      } else {
        add_line(signal.status, signal.detail);
      }
    }
    for (const auto& [reason, names] : unknown.all)
      add_line(HealthStatus::unknown, fmt::format("{}: {}", names, reason));
  }
}

void add_health(const Report& report, Detail detail, Blocks& out) {
  if (!report.health) return;
  if (detail == Detail::verbose) return add_health_signals(report, out);
  Notes tallies;
  for (const CardHealth& card : *report.health) {
    if (const std::string tally = tally_of(card); !tally.empty())
      tallies.add(tally, card.device ? to_string(*card.device) : card.label());
  }
  std::vector<std::string> lines;
  for (const auto& [tally, cards] : tallies.all)
    lines.push_back(report.health->size() > 1 ? fmt::format("{}: {}", cards, tally) : tally);
  if (!lines.empty()) lines.emplace_back("gpucheck doctor --verbose lists them");
  out.field("Health", lines);
}

}  // namespace gpucheck::render
