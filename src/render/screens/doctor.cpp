// The screen of `doctor`.

#include <fmt/format.h>

#include "../health_text.hpp"
#include "../layout.hpp"
#include "../verdicts.hpp"
#include "api_lists.hpp"
#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/render/text.hpp"
#include "names.hpp"

namespace gpucheck::render {
namespace {

std::string chain_title(const Report& report, const Chain& chain) {
  std::string title = subject_name(report, chain);
  if (chain.device) title += fmt::format(", device {}", *chain.device);
  if (chain.api == Api::cuda && !chain.device) title += ", through CUDA";
  if (chain.pci_address) title += ", at " + *chain.pci_address;
  return title;
}

std::string chain_table(const Report& report, const Chain& chain, const Style& style) {
  std::vector<Row> rows;
  for (const LinkState& state : chain.links)
    rows.push_back({{title_case(name_of(state.link))},
                    state.holds ? Cell{"ok", Tone::good} : Cell{"BROKEN", Tone::bad},
                    {state.detail}});
  return wrapped("", chain_title(report, chain), style, Tone::strong) +
         table({{"Link", Column::left}, {"State", Column::left}, {"Seen", Column::shrinking}}, rows,
               style);
}

std::string chain_text(const Report& report, const Chain& chain, const Style& style) {
  if (style.is_html) return chain_table(report, chain, style);
  const auto mark = [&](bool holds) {
    return holds ? paint("ok    ", Tone::good, style) : paint("BROKEN", Tone::bad, style);
  };
  std::string text = fmt::format("  {}  {}\n", mark(chain.works()), chain_title(report, chain));
  if (chain.works() && !style.verbose) return text;
  for (const LinkState& state : chain.links) {
    // The finding below says what is wrong with a broken link.
    const std::string name = fmt::format("  {:<14} ", spaced(name_of(state.link)));
    // Wrapped behind blanks, because a painted mark is longer than it looks.
    std::string lines =
        wrapped(std::string(10, ' ') + name, state.holds ? state.detail : "", style);
    lines.erase(lines.find_last_not_of(" \n") + 1);
    text += lines.replace(4, 6, mark(state.holds)) + '\n';
  }
  return text;
}

}  // namespace

std::string chains_text(const Report& report, const std::vector<Chain>& chains,
                        const Style& style) {
  std::string text;
  for (const bool works : {true, false}) {
    for (const Chain& chain : chains) {
      if (chain.works() == works) text += chain_text(report, chain, style);
    }
  }
  return text;
}

std::string doctor_text(const Report& report, const std::vector<Chain>& chains,
                        const Style& style) {
  return stacked({headline(report, style), chains_text(report, chains, style),
                  health_text(report, style), findings_text(report, style)});
}

std::string verdict_of_doctor(const Report& report) {
  std::vector<const Result*> passed;
  std::size_t asked_for = 0;
  for (const Result& result : report.results) {
    asked_for += result.requested ? 1 : 0;
    if (result.requested && result.status == Outcome::pass) passed.push_back(&result);
  }
  if (asked_for > 1) {
    const Api first = passed.at(0)->device.api;
    return fmt::format("{}: {} of {} devices passed a checked kernel.",
                       first == passed.back()->device.api
                           ? fmt::format("{} works", apis::title_of(first))
                           : "OpenCL and CUDA work",
                       passed.size(), asked_for);
  }
  const Device& device = device_of(report, passed.at(0)->device);
  return around_name(what_works(report, device) + " works: ", device, " passed a checked kernel.");
}

}  // namespace gpucheck::render
