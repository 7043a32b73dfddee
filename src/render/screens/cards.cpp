// The facts about each card that was tested. Cards of one model share their lines.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "api_lists.hpp"
#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "names.hpp"
#include "readings.hpp"
#include "result_tables.hpp"
#include "screens.hpp"
#include "speed.hpp"

namespace gpucheck::render {
namespace {

constexpr const char* kNotKnown = "unknown";

// Readings under load, because an idle card lowers its link's speed.
const GpuReadings* readings_under_load(const Report& report, const Card& card) {
  for (const Result& result : report.results) {
    if (result.loaded && card.has_device(result.device)) return &*result.loaded;
  }
  return nullptr;
}

// Each of these gives one fact, or an empty text where it does not apply.

Cell speed_fact(const Report& report, const Card& card) {
  const bool was_timed = std::ranges::any_of(report.results, [&](const Result& result) {
    return result.status == Outcome::pass && card.has_device(result.device) && !result.stress;
  });
  const SpeedRating rating = rate_speed(report, card);
  if (!was_timed && rating.level != SpeedRating::low) return {};
  return {rating.text, rating.caveat.empty() ? Tone::plain : Tone::caution};
}

Cell speedup_fact(const Report& report, const Card& card) {
  const Result* best = best_speedup(report, card);
  if (best == nullptr) return {};
  return {fmt::format("about {}, against the fastest CPU result ({})", speedup_text(report, *best),
                      best->speedup->against)};
}

Cell apis_fact(const Report& report, const Card& card) {
  const ApiLists lists = api_lists(report, card);
  std::vector<std::string> working;
  for (const Api api : lists.working) {
    const auto status = std::ranges::find(card.apis, api, &ApiStatus::api);
    const Device* device = card.device(api);
    working.push_back(api_and_version(api, device != nullptr           ? device->api_version
                                           : status != card.apis.end() ? status->version
                                                                       : std::nullopt));
  }
  std::vector<std::string> parts;
  if (!working.empty())
    parts.push_back(listed(working) + (working.size() == 1 ? " works" : " work"));
  if (!lists.failing.empty()) parts.push_back(titles_of(lists.failing) + " failed");
  if (!lists.absent.empty()) parts.push_back("not visible to " + titles_of(lists.absent, "or"));
  if (!lists.untested.empty()) parts.push_back(titles_of(lists.untested) + " not tested");
  const bool is_in_order = !working.empty() && lists.failing.empty();
  return {joined(parts, "; "), is_in_order ? Tone::plain : Tone::caution};
}

// An API that passed without a timed result had only a smoke test.
Cell smoke_test_fact(const Report& report, const Card& card) {
  std::vector<std::string> parts;
  for (const Api api : api_lists(report, card).working) {
    if (std::ranges::none_of(report.results, [&](const Result& result) {
          return result.api() == api && card.has_device(result.device);
        }))
      parts.push_back(fmt::format("{} passed a short checked run; --api {} times it",
                                  apis::title_of(api), api.name()));
  }
  return {joined(parts, "; ")};
}

Cell memory_fact(const Report& /*report*/, const Card& card) {
  if (card.devices.empty()) return {};
  const auto& bytes = card.devices[0].memory_bytes;
  return {bytes > 0U ? bytes_text(bytes) : kNotKnown};
}

Cell driver_fact(const Report& /*report*/, const Card& card) {
  for (const Device& device : card.devices) {
    if (!device.driver_version.value_or("").empty()) return {*device.driver_version};
  }
  return {card.devices.empty() ? "" : kNotKnown};
}

Cell link_fact(const Report& report, const Card& card) {
  const GpuReadings* gpu = readings_under_load(report, card);
  const auto link =
      gpu != nullptr ? link_text(gpu->pcie_generation, gpu->pcie_lanes) : std::nullopt;
  if (!link) return {card.devices.empty() ? "" : kNotKnown};
  const auto max = link_text(gpu->pcie_max_generation, gpu->pcie_max_lanes);
  return {max && max != link ? fmt::format("{} under load; its maximum is {}", *link, *max)
                             : *link};
}

Cell power_limit_fact(const Report& report, const Card& card) {
  const GpuReadings* gpu = readings_under_load(report, card);
  if (gpu == nullptr || !(gpu->power_limit_watts.value > 0.0))
    return {card.devices.empty() ? "" : kNotKnown};
  const std::string limit = figure_text(gpu->power_limit_watts.value, "{:.0f} W");
  if (!gpu->has_lowered_power_limit()) return {limit};
  return {limit + figure_text(gpu->default_power_limit_watts, ", lowered from {:.0f} W"),
          Tone::caution};
}

struct CardFact {
  const char* label;
  Cell (*of)(const Report&, const Card&);
};

constexpr std::array<CardFact, 8> kCardFacts = {{{"Speed", speed_fact},
                                                 {"Speedup", speedup_fact},
                                                 {"APIs", apis_fact},
                                                 {"", smoke_test_fact},
                                                 {"Memory", memory_fact},
                                                 {"Driver", driver_fact},
                                                 {"PCIe link", link_fact},
                                                 {"Power limit", power_limit_fact}}};

std::string id_of(const Card& card) {
  return card.devices.empty() ? card.pci_address.value_or(card.name)
                              : to_string(card.devices[0].id);
}

void add_model(const Report& report, std::span<const Card> cards, Blocks& out) {
  const Card& first = cards[0];
  out.heading(cards.size() > 1 ? around_name(fmt::format("{} x ", cards.size()), first.name, "")
                               : around_name("", first.name, at_address(first)));
  std::vector<std::string> unknown;  // these share one line
  for (const CardFact& fact : kCardFacts) {
    Notes notes;
    Tone tone = Tone::plain;
    for (const Card& card : cards) {
      const Cell cell = fact.of(report, card);
      notes.add(cell.text, id_of(card));
      tone = cell.tone;
    }
    const char* label = fact.label;
    for (const auto& [text, ids] : notes.all) {
      if (text.empty()) continue;
      if (notes.all.size() == 1 && text == kNotKnown) {
        unknown.emplace_back(label);
      } else if (notes.all.size() == 1) {
        out.field(label, text, tone);
      } else {
        out.field(std::exchange(label, ""), ids + ": " + text);
      }
    }
  }
  if (!unknown.empty()) out.field("Unknown", joined(unknown, ", "));
}

}  // namespace

void add_cards(const Report& report, Blocks& out) {
  std::vector<Card> cards = tested_cards(report);
  while (!cards.empty()) {
    std::vector<Card> model;
    const std::string name = cards[0].name;
    const auto is_of_model = [&](const Card& card) { return card.name == name; };
    std::ranges::copy_if(cards, std::back_inserter(model), is_of_model);
    std::erase_if(cards, is_of_model);
    add_model(report, model, out);
  }
  out.end_fields();
}

}  // namespace gpucheck::render
