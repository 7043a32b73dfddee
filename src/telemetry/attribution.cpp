#include "gpucheck/telemetry/attribution.hpp"

#include <algorithm>

namespace gpucheck::telemetry {

void Attribution::Integral::add(std::optional<double> value, Seconds span) {
  if (!value) return;
  sum = sum.value_or(0) + *value * span.count();
  peak = std::max(peak, value);
}

Attribution::Attribution(const std::vector<GpuReadings>& before,
                         std::function<bool(int)> is_in_tree)
    : is_in_tree_(std::move(is_in_tree)) {
  for (const GpuReadings& gpu : before) {
    accounts_[gpu.pci_address] = {gpu, gpu};
    for (const ProcessUse& use : gpu.processes.value_or(std::vector<ProcessUse>()))
      earlier_pids_.insert(use.pid);
  }
}

void Attribution::add(const std::vector<GpuReadings>& gpus, Seconds span) {
  elapsed_ += span;
  for (const GpuReadings& gpu : gpus) {
    Account& account = accounts_.try_emplace(gpu.pci_address, Account{gpu}).first->second;
    account.last = gpu;
    account.power.add(gpu.power_watts.value, span);
    if (gpu.processes) {
      add_processes(account, gpu, span);
    } else {
      doubt_ = "the driver of " + gpu.name + " does not list its processes";
    }
  }
}

void Attribution::add_processes(Account& account, const GpuReadings& gpu, Seconds span) {
  ProcessUse own;
  bool is_present = false;
  bool is_alone = true;
  for (const ProcessUse& use : *gpu.processes) {
    if (earlier_pids_.contains(use.pid) || !is_in_tree_(use.pid)) {
      if (!use.name && !earlier_pids_.contains(use.pid))
        doubt_ = "the driver names processes by ids from outside this container";
      is_alone = is_alone && !use.is_compute && !(use.load_percent > 0.0);
      continue;
    }
    is_present = true;
    account.was_used = account.was_used || use.is_compute || use.has_worked;
    for (const auto figure : {&ProcessUse::load_percent, &ProcessUse::encoder_percent,
                              &ProcessUse::decoder_percent, &ProcessUse::memory_bytes}) {
      if (use.*figure) own.*figure = (own.*figure).value_or(0) + *(use.*figure);
    }
  }
  account.was_shared = account.was_shared || !is_alone;

  constexpr double kContextBytes = 64 << 20;
  const auto before = account.first.memory_used_bytes.value;
  if (gpu.processes->empty() && before && gpu.memory_used_bytes.value > *before + kContextBytes &&
      gpu.load_percent.value > 0.0) {
    doubt_ = gpu.name + " got busy, but its driver lists no process; containers can hide them";
  }
  if (!is_present) return;
  // The card's own sensors are prompter, and are the tree's if nobody else is at work.
  const bool takes_card = is_alone && account.was_used;
  const auto best = [&](const Reading& card, std::optional<double> share) {
    if (takes_card && card.value) return card.value;
    return share ? std::optional(std::min(*share, 100.0)) : std::nullopt;
  };
  account.load.add(best(gpu.load_percent, own.load_percent), span);
  account.encoder.add(best(gpu.encoder_percent, own.encoder_percent), span);
  account.decoder.add(best(gpu.decoder_percent, own.decoder_percent), span);
  account.memory.add(own.memory_bytes, span);
}

void Attribution::conclude(CommandUse& use) const {
  const auto mean = [&](const Integral& figure) {
    return figure.sum && elapsed_ > Seconds(0) ? std::optional(*figure.sum / elapsed_.count())
                                               : std::nullopt;
  };
  for (const auto& [address, account] : accounts_) {
    if (!account.was_used) continue;
    const auto start = account.first.energy_joules.value;
    const auto end = account.last.energy_joules.value;
    const auto energy = start && end >= start ? std::optional(*end - *start) : account.power.sum;
    use.gpus.push_back({address, account.last.name, account.was_shared, mean(account.load),
                        account.load.peak, account.memory.peak, mean(account.encoder),
                        mean(account.decoder), account.was_shared ? std::nullopt : energy});
  }
  if (!use.gpus.empty() || !doubt_) {
    use.used_gpu = !use.gpus.empty();
  } else {
    use.reason = doubt_;
  }
}

}  // namespace gpucheck::telemetry
