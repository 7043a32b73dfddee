// The screen of `doctor`.

#include <fmt/format.h>

#include "api_lists.hpp"
#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/model/text.hpp"
#include "names.hpp"
#include "screens.hpp"

namespace gpucheck::render {
namespace {

std::string chain_title(const Report& report, const Chain& chain) {
  std::string title = chain.subject;
  if (chain.device) {
    title = fmt::format("{}, device {}", short_name(report, *chain.device), *chain.device);
  } else if (const std::string api = apis::title_of(chain.api); !contains(title, api)) {
    title += ", through " + api;
  }
  return chain.pci_address ? title + ", at " + *chain.pci_address : title;
}

// An API that is not set up beside one that works is only a note.
State state_of(const Chain& chain) {
  if (chain.works()) return State::ok;
  return chain.severity == Severity::note ? State::absent : State::broken;
}

Checklist checklist_of(const Report& report, const Chain& chain, Detail detail) {
  Checklist checklist{chain_title(report, chain), state_of(chain)};
  if (checklist.state != State::broken && detail == Detail::brief) return checklist;
  for (const LinkState& state : chain.links) {
    // On a screen, the finding next to the chain says what is wrong with a broken link.
    const bool has_detail = state.holds || detail == Detail::page;
    checklist.items.push_back({spaced(name_of(state.link)),
                               state.holds ? State::ok : checklist.state,
                               has_detail ? state.detail : ""});
  }
  return checklist;
}

}  // namespace

void add_chains(const Report& report, std::span<const Chain> chains, Detail detail, Blocks& out) {
  for (const bool works : {true, false}) {
    for (const Chain& chain : chains) {
      if (chain.works() == works) out.add(checklist_of(report, chain, detail));
    }
  }
}

std::string doctor_verdict(const Report& report) {
  Results passed;
  std::size_t requested = 0;
  for (const Result& result : report.results) {
    requested += result.requested ? 1 : 0;
    if (result.requested && result.status == Outcome::pass) passed.push_back(&result);
  }
  const std::string works = what_works(report) + ": ";
  if (requested > 1)
    return fmt::format("{}{} of {} devices passed a checked kernel.", works, passed.size(),
                       requested);
  return around_name(works, short_name(report, passed.at(0)->device), " passed a checked kernel.");
}

}  // namespace gpucheck::render
