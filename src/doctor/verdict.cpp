#include "gpucheck/doctor/verdict.hpp"

#include <algorithm>

#include "card_findings.hpp"
#include "card_status.hpp"

namespace gpucheck::doctor {
namespace {

using apis::Policy;

// How much a fault matters. Only an error has a status.
struct Weight {
  Severity severity = Severity::warning;
  Status status = Status::pass;
  bool is_aside = false;    // it does not bear on what was asked, so only a thorough verdict has it
  bool is_ignored = false;  // not even that has it

  [[nodiscard]] bool outweighs(const Weight& other) const {
    return std::tuple(status, !is_aside, other.severity) >
           std::tuple(other.status, !other.is_aside, severity);
  }
};

constexpr Weight kNote{Severity::note};
constexpr Weight kWarning{Severity::warning};
constexpr Weight kAsideNote{Severity::note, Status::pass, true};
constexpr Weight kIgnored{Severity::note, Status::pass, true, true};
constexpr Weight kAsideWarning{Severity::warning, Status::pass, true};
constexpr Weight kDriverFailure{Severity::error, Status::driver_failure};

Weight error_for(const Path& path) {
  return {Severity::error,
          path.obstacle == Obstacle::failed ? Status::driver_failure : Status::no_device};
}

// Nothing is wrong with such a card, so the rules could only guess at what to mend.
bool is_kept_away(const Card& card) {
  return card.exemption == Exemption::hidden || card.exemption == Exemption::withheld ||
         card.exemption == Exemption::beside_mig;
}

// What the user asked of one API and did not get.
struct Needs {
  bool gpu = false, cpu = false;
  bool anything = false;
  bool of_this_api = false;  // another API's device for the card would not do
};

class Weigher {
 public:
  Weigher(const Question& question, std::span<const Examination> examinations)
      : question_(question), examinations_(examinations), unmet_(unmet_part()) {}

  Verdict weigh() {
    for (const Examination& examination : examinations_) add_chains(examination);
    // For its own cards, a vendor's API has the cause that most users are after.
    for (const bool of_vendor : {true, false}) {
      for (const Examination& examination : examinations_) {
        if (apis::info_of(examination.api).vendor.has_value() == of_vendor) add_faults(examination);
      }
    }
    merge_faults();
    if (!unmet_.selectors.empty()) {
      verdict_.status = std::max(verdict_.status, Status::no_device);
      if (!is_explained_) add_absence();
    } else if (question_.scope == Scope::every_card) {
      add_cards_without_device();
    }
    for (const Examination& examination : examinations_) {
      if (!question_.is_thorough) break;
      for (const Finding& remark : examination.remarks) add_once(verdict_.findings, remark);
    }
    std::ranges::stable_sort(verdict_.findings, {}, &Finding::severity);
    if (!question_.is_thorough) add_missing();
    return verdict_;
  }

 private:
  // The selectors that no working device meets.
  [[nodiscard]] devices::DeviceFilter unmet_part() const {
    std::vector<Device> working = question_.plan.devices;
    std::erase_if(working, [&](const Device& device) {
      const auto is_its_fault = [&](const Path& path) {
        return path.fault && path.chain.device == device.id;
      };
      // Elsewhere, the run's own results say that a device has failed.
      return question_.is_thorough &&
             (!apis::info_of(device.id.api).can_run(device) ||
              std::ranges::any_of(examinations_, [&](const Examination& examination) {
                return std::ranges::any_of(examination.paths, is_its_fault);
              }));
    });
    devices::DeviceFilter unmet = question_.filter;
    std::erase_if(unmet.selectors, [&](const devices::Selector& selector) {
      devices::DeviceFilter one = question_.filter;
      one.selectors = {selector};
      if (question_.filter.has(kHostId)) one.selectors.emplace_back(kHostId);
      return devices::select(working, one, {}).missing.empty();
    });
    return unmet;
  }

  [[nodiscard]] Needs needs_of(Api api) const {
    const devices::DeviceFilter part = unmet_.part_for(api);
    if (!unmet_.uses(api)) return {};
    // With no device at all, an id is not what is wrong.
    const bool has_no_device = std::ranges::none_of(
        question_.plan.devices, [&](const Device& device) { return device.id.api == api; });
    const bool by_id = has_no_device && part.has_id_of(api);
    const bool anything = by_id || part.has(devices::AllDevices());
    return {anything || part.has(DeviceType::gpu), anything || part.has(DeviceType::cpu), anything,
            by_id || part.platform};
  }

  [[nodiscard]] bool answers_for(const Card& card) const {
    return is_required(card, question_) && !is_found_withheld(card, examinations_);
  }

  [[nodiscard]] Weight weigh_device(const Path& path, const Card* card) const {
    const DeviceId id = *path.chain.device;
    const auto is_it = [&](const devices::Target& target) {
      return target.requested && target.device.id == id;
    };
    const bool is_requested = std::ranges::any_of(question_.plan.targets, is_it);
    if (path.chain.links.back().link == Link::result)
      return is_requested || card != nullptr ? Weight{Severity::error, Status::wrong_result}
                                             : kAsideWarning;
    if (is_requested)
      return question_.scope == Scope::every_card || !unmet_.selectors.empty() ? kDriverFailure
                                                                               : kWarning;
    if (card == nullptr || !answers_for(*card) || question_.scope == Scope::any_card)
      return kAsideWarning;
    return apis::info_of(id.api).policy == Policy::fallback ? kNote : kDriverFailure;
  }

  // Installing a second API is the wrong advice where the first is broken or kept from the card.
  [[nodiscard]] bool has_better_cause(const Path& path, const Card& card) const {
    return path.obstacle == Obstacle::not_set_up &&
           std::ranges::any_of(examinations_, [&](const Examination& examination) {
             const Path* const other = path_to_missing(card, examination);
             return other != nullptr && other->obstacle != Obstacle::not_set_up &&
                    apis::info_of(examination.api).policy != Policy::fallback;
           });
  }

  // For a card that this API lacks and another one reaches.
  [[nodiscard]] Weight weigh_second_api(const Path& path, const Card& card) const {
    if (apis::info_of(path.chain.api).policy == Policy::fallback) return kNote;
    if (counts_as_failure(path, card)) return kDriverFailure;
    if (question_.filter.every_api && question_.filter.wants_every_gpu()) return error_for(path);
    return path.obstacle == Obstacle::refused ? kWarning : kNote;
  }

  [[nodiscard]] Weight weigh_missing_card(const Path& path, const Card& card,
                                          const Needs& needs) const {
    if (path.fault->code == Code::gpu_lost) {
      const bool counts = question_.filter.wants_every_gpu() && card.exemption != Exemption::hidden;
      return counts || needs.gpu ? kDriverFailure : kWarning;
    }
    const bool is_reached = is_usable(card, question_.filter);
    const auto is_answered_for = [&](const Card& other) { return answers_for(other); };
    // The card that is excused is not the one to mend while there is another.
    const bool has_better_card =
        !answers_for(card) && std::ranges::any_of(question_.cards, is_answered_for);
    if (needs.gpu && (!is_reached || needs.of_this_api) && !has_better_card)
      return has_better_cause(path, card) && !needs.of_this_api ? kNote : error_for(path);
    // The exemption is for an integrated GPU that has no driver, not for one whose driver crashes.
    if (card.exemption == Exemption::integrated && path.has_crashed &&
        question_.scope == Scope::every_card && question_.filter.wants_every_gpu())
      return kDriverFailure;
    if (card.exemption) return is_kept_away(card) ? kIgnored : kAsideNote;
    if (is_found_withheld(card, examinations_))
      return is_required(card, question_) ? kNote : kAsideNote;
    if (!answers_for(card))
      return is_reached && path.obstacle == Obstacle::not_set_up ? kAsideNote : kAsideWarning;
    if (is_reached) return weigh_second_api(path, card);
    return has_better_cause(path, card) ? kNote : error_for(path);
  }

  // For a path that leads to no known card.
  [[nodiscard]] Weight weigh_driver(const Path& path, const Needs& needs) const {
    // Where any device would do, a card that is there is still the one to mend.
    const bool has_card =
        std::ranges::any_of(question_.cards, [&](const Card& card) { return answers_for(card); });
    const bool is_needed = (needs.gpu && path.may_be_gpu) ||
                           (needs.anything ? !has_card : needs.cpu && path.may_be_cpu);
    if (is_needed) return error_for(path);
    // Nobody knows what a failed driver would have shown, so it counts wherever that could matter.
    const bool may_hide_card = std::ranges::any_of(question_.cards, [&](const Card& card) {
      return answers_for(card) && may_drive(path, card);
    });
    return is_failed_driver(path) && may_hide_card ? kDriverFailure : kAsideWarning;
  }

  [[nodiscard]] Weight weigh_path(const Path& path) const {
    const Needs needs = needs_of(path.chain.api);
    std::optional<Weight> heaviest;
    for (const Card& card : question_.cards) {
      if (!leads_to(path, card)) continue;
      const Weight weight =
          path.chain.device ? weigh_device(path, &card) : weigh_missing_card(path, card, needs);
      if (!heaviest || weight.outweighs(*heaviest)) heaviest = weight;
    }
    if (heaviest) return *heaviest;
    return path.chain.device ? weigh_device(path, nullptr) : weigh_driver(path, needs);
  }

  [[nodiscard]] bool is_left_out(const Path& path, Weight weight) const {
    return weight.is_ignored || (weight.is_aside && (!question_.is_thorough || path.is_spare));
  }

  void add_chains(const Examination& examination) {
    for (const Path& path : examination.paths) {
      if (!path.fault || !is_left_out(path, weigh_path(path)))
        verdict_.chains.push_back(path.chain);
    }
  }

  void add(Finding finding, Weight weight) {
    verdict_.status = std::max(verdict_.status, weight.status);
    finding.severity = weight.severity;
    faults_.emplace_back(weight.status, std::move(finding));
  }

  // The fault that decides the status comes first, and a proven one before a guess.
  void merge_faults() {
    std::ranges::stable_sort(faults_, [](const auto& one, const auto& other) {
      return std::tuple(other.first, one.second.severity, one.second.certainty) <
             std::tuple(one.first, other.second.severity, other.second.certainty);
    });
    for (const auto& [status, finding] : faults_) add_once(verdict_.findings, finding);
  }

  void add_faults(const Examination& examination) {
    for (const Path& path : examination.paths) {
      if (!path.fault) continue;
      const Weight weight = weigh_path(path);
      if (is_left_out(path, weight)) continue;
      add(*path.fault, weight);
      is_explained_ = is_explained_ || weight.severity == Severity::error;
    }
    add_discovery_faults(examination);
  }

  void add_discovery_faults(const Examination& examination) {
    const Api api = examination.api;
    const auto may_be_hidden = [&](const Card& card) {
      return answers_for(card) && lacks(card, api);
    };
    const bool counts = unmet_.uses(api) ||
                        (question_.filter.needs_every_driver() && question_.filter.uses(api)) ||
                        (has_unexplained_failure(examination) &&
                         std::ranges::any_of(question_.cards, may_be_hidden));
    const bool is_optional = apis::info_of(api).policy == Policy::fallback &&
                             !question_.filter.is_api_chosen() && !unmet_.uses(api);
    const Weight weight = is_optional ? kNote : counts ? kDriverFailure : kWarning;
    for (const Finding& fault : examination.discovery_faults) {
      // A path has found what the drivers trip over, which says more than that they do.
      if (question_.is_thorough && examination.explains_discovery_faults) {
        verdict_.status = std::max(verdict_.status, weight.status);
      } else {
        add(fault, weight);
      }
    }
  }

  // For a selector that no card, device or driver here could meet.
  void add_absence() {
    for (const Examination& examination : examinations_) {
      const Needs needs = needs_of(examination.api);
      if (!unmet_.uses(examination.api)) continue;
      std::optional<Finding> why = examination.why_unavailable;
      if (!why && (needs.of_this_api ? needs.anything : !unmet_.is_narrowed()))
        why = needs.gpu   ? examination.why_no_gpu
              : needs.cpu ? examination.why_no_cpu
                          : std::nullopt;
      if (!why) continue;
      verdict_.findings.insert(verdict_.findings.begin(), *why);
      return;
    }
    if (!question_.is_thorough) return;
    for (const Finding& missing : question_.plan.missing) add_once(verdict_.findings, missing);
  }

  // What is missing comes before its causes, but after a driver that has failed.
  void add_missing() {
    std::vector<Finding>& findings = verdict_.findings;
    const std::vector<Finding>& missing = question_.plan.missing;
    const auto is_error = [](const Finding& finding) {
      return finding.severity == Severity::error;
    };
    findings.insert(verdict_.status == Status::driver_failure
                        ? std::ranges::find_if_not(findings, is_error)
                        : findings.begin(),
                    missing.begin(), missing.end());
  }

  void add_cards_without_device() {
    std::set<std::string> lost = question_.lost;
    for (const Finding& finding : verdict_.findings) {
      if (finding.code == Code::gpu_lost) lost.insert(finding.subject);
    }
    std::vector<const Card*> unreached;
    std::vector<const Card*> exempt;
    for (const Card& card : question_.cards) {
      if (lost.contains(card.pci_address.value_or("")) || is_usable(card, question_.filter))
        continue;
      if (answers_for(card)) unreached.push_back(&card);
      // A thorough verdict has the others' own causes.
      if (card.exemption && question_.filter.wants_every_gpu() &&
          (is_kept_away(card) || !question_.is_thorough))
        exempt.push_back(&card);
    }
    for (Finding& note : notes_on_exempt_cards(exempt))
      add_once(verdict_.findings, std::move(note));
    if (unreached.empty()) return;
    verdict_.status = std::max(verdict_.status, Status::no_device);
    verdict_.findings.insert(verdict_.findings.begin(),
                             unreachable_finding(unreached, examinations_));
  }

  const Question& question_;
  std::span<const Examination> examinations_;
  devices::DeviceFilter unmet_;
  std::vector<std::pair<Status, Finding>> faults_;
  Verdict verdict_;
  bool is_explained_ = false;
};

}  // namespace

Verdict weigh(const Question& question, std::span<const Examination> examinations) {
  return Weigher(question, examinations).weigh();
}

}  // namespace gpucheck::doctor
