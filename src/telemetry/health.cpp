// Turns the readings before and after a load into a card's health signals and findings.

#include "gpucheck/telemetry/health.hpp"

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "health_rules.hpp"

namespace gpucheck::telemetry {
namespace {

bool is_fault(Code code) {
  return code == Code::gpu_needs_reset || code == Code::gpu_needs_replacing;
}

// Faults with the same code are merged into one finding.
void add_finding(const std::string& signal, const Meaning& meaning, const GpuReadings& gpu,
                 std::vector<Finding>& findings) {
  const std::string subject = "The GPU at " + gpu.pci_address;
  if (!is_fault(*meaning.code)) {
    findings.push_back({*meaning.code,
                        Severity::warning,
                        Certainty::proven,
                        fmt::format("{} {}.", subject, meaning.detail),
                        {},
                        meaning.action});
    findings.back().subject = gpu.pci_address + ' ' + signal;
    return;
  }
  auto same = std::ranges::find(findings, FindingCode(*meaning.code), &Finding::code);
  if (same == findings.end()) {
    const char* const need = meaning.code == Code::gpu_needs_reset ? "a reset" : "replacing";
    same = findings.insert(same, {.code = *meaning.code,
                                  .cause = fmt::format("{} needs {}.", subject, need),
                                  .fix = meaning.action,
                                  .subject = gpu.pci_address});
  }
  same->evidence.push_back("it " + meaning.detail);
  // A restart also resets the GPU.
  if (meaning.action == kRestartAdvice) same->fix = meaning.action;
}

// `unknown_reason` says why the reading after the load is missing. A signal that was bad before the
// load stays bad.
void add_signal(HealthSignal signal, const Meaning& meaning,
                const std::optional<std::string>& unknown_reason, const GpuReadings& gpu,
                HealthVerdict& verdict) {
  signal.detail = "it " + meaning.detail;
  if (meaning.code) {
    signal.status = is_fault(*meaning.code) ? HealthStatus::fault : HealthStatus::warning;
    signal.action = meaning.action;
    add_finding(signal.name, meaning, gpu, verdict.findings);
  } else if (unknown_reason) {
    signal.detail = "after the load, " + *unknown_reason;
  } else if (meaning.is_conclusive) {
    signal.status = HealthStatus::healthy;
  }
  verdict.health.signals.push_back(std::move(signal));
}

double max_among_peers(const HealthReadings& card, Signal signal, const HealthSample& sample) {
  double highest = 0;
  for (const HealthReadings& other : sample.cards) {
    if (other.gpu.name == card.gpu.name && other.signals.contains(signal))
      highest = std::max(highest, other.signals.at(signal).value.value_or(0));
  }
  return highest;
}

void evaluate_xids(const GpuReadings& gpu, const XidLog& before, const XidLog* after,
                   HealthVerdict& verdict) {
  std::vector<Xid> xids;
  const auto add_from = [&](const XidLog& log) {
    for (const Xid& xid : log.xids) {
      if (xid.pci_address == gpu.pci_address &&
          (xids.empty() || xid.sequence > xids.back().sequence))
        xids.push_back(xid);
    }
    return xids.size();
  };
  const std::size_t first_new = add_from(before);
  if (after != nullptr) add_from(*after);
  HealthSignal signal{"xids"};
  if (xids.empty() && before.problem) {
    signal.detail = *before.problem;
    return verdict.health.signals.push_back(signal);
  }
  signal.value = xids.size();
  if (after != nullptr && !after->problem) signal.increase = xids.size() - first_new;
  const Meaning none{before.is_whole ? "has logged no Xid"
                                     : "has logged no Xid, as far back as the log goes"};
  add_signal(signal, xids.empty() ? none : meaning_of_xids(xids, first_new, gpu),
             after != nullptr ? after->problem : std::nullopt, gpu, verdict);
}

}  // namespace

HealthReadings unavailable_health(GpuReadings gpu, const std::string& why) {
  HealthReadings health{std::move(gpu)};
  for (const Signal signal : {Signal::ecc_uncorrected, Signal::ecc_corrected, Signal::pcie_replays})
    health.signals[signal] = Reading::unknown(why);
  return health;
}

const HealthReadings* find_card(const HealthReadings& card, const HealthSample& sample) {
  const auto found = std::ranges::find_if(sample.cards, [&](const HealthReadings& other) {
    return other.gpu.pci_address == card.gpu.pci_address && other.gpu.uuid == card.gpu.uuid;
  });
  return found != sample.cards.end() ? &*found : nullptr;
}

HealthVerdict evaluate_health(const HealthReadings& card, const HealthSample& before,
                              const HealthSample* after) {
  const GpuReadings& gpu = card.gpu;
  HealthVerdict verdict{{.name = gpu.name}};
  if (!gpu.pci_address.empty()) verdict.health.pci_address = gpu.pci_address;
  const HealthReadings* const later = after != nullptr ? find_card(card, *after) : nullptr;
  const auto fabric = card.signals.find(Signal::fabric_state);
  const bool is_on_baseboard =
      contains(gpu.name, "SXM") || (fabric != card.signals.end() && fabric->second.value);
  for (const auto& [signal, first] : card.signals) {
    const Reading second = later != nullptr && later->signals.contains(signal)
                               ? later->signals.at(signal)
                               : Reading::unknown("it did not respond");
    if (!first.value && !second.value) {
      verdict.health.signals.push_back({.name = name_of(signal), .detail = first.reason});
      continue;
    }
    const Observation seen{second.value ? *second.value : *first.value,
                           second.value ? first.value : std::nullopt,
                           after != nullptr ? Seconds(after->time - before.time) : Seconds(0),
                           gpu,
                           max_among_peers(card, signal, later != nullptr ? *after : before),
                           is_on_baseboard};
    add_signal({.name = name_of(signal),
                .value = seen.value,
                .increase = seen.before ? std::optional(seen.increase()) : std::nullopt},
               meaning_of(signal, seen),
               after != nullptr && !second.value ? std::optional(second.reason) : std::nullopt, gpu,
               verdict);
  }
  const bool is_nvidia = card.signals.contains(Signal::recovery_action);
  if (is_nvidia) evaluate_xids(gpu, before.log, after != nullptr ? &after->log : nullptr, verdict);
  return verdict;
}

}  // namespace gpucheck::telemetry
