#include "../health_text.hpp"

#include <algorithm>
#include <array>

#include "../layout.hpp"
#include "gpucheck/model/text.hpp"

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

std::string details_of_card(const CardHealth& card, const Style& style) {
  constexpr std::array kTones = {Tone::plain, Tone::faint, Tone::caution, Tone::bad};
  std::string text =
      wrapped("", fmt::format("Health of {} {}", card.label(), card.name), style, Tone::strong);
  Notes unknown;
  const auto add_line = [&](HealthStatus status, const std::string& line) {
    text += wrapped(fmt::format("  {:<9}", name_of(status)), line, style,
                    kTones.at(static_cast<std::size_t>(status)));
  };
  for (const HealthSignal& signal : card.signals) {
    if (signal.status == HealthStatus::unknown) {
      unknown.add(signal.detail, signal.name);
    } else {
      add_line(signal.status, signal.detail);
    }
  }
  for (const auto& [reason, names] : unknown.all)
    add_line(HealthStatus::unknown, fmt::format("{}: {}", names, reason));
  return text;
}

}  // namespace

std::string health_details(const Report& report, const Style& style) {
  std::vector<std::string> cards;
  for (const CardHealth& card : report.health.value_or(std::vector<CardHealth>()))
    cards.push_back(details_of_card(card, style));
  return stacked(cards);
}

std::string health_text(const Report& report, const Style& style) {
  if (!report.health) return {};
  if (style.verbose) return health_details(report, style);
  Notes tallies;
  for (const CardHealth& card : *report.health) {
    if (const std::string tally = tally_of(card); !tally.empty())
      tallies.add(tally, card.device ? to_string(*card.device) : card.label());
  }
  std::string text;
  for (const auto& [tally, cards] : tallies.all)
    text += labelled(
        "Health", report.health->size() > 1 ? fmt::format("{}: {}", cards, tally) : tally, style);
  if (!text.empty()) text += labelled("", "gpucheck doctor --verbose lists them", style);
  return text;
}

}  // namespace gpucheck::render
