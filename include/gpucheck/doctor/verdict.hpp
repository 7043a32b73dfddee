#pragma once

// The verdict on the cards: each API's faults, weighed against what the user asked for. These are
// pure functions, and docs/apis.md has their table.

#include <set>
#include <span>
#include <string>
#include <vector>

#include "gpucheck/devices/plan.hpp"
#include "gpucheck/doctor/diagnoser.hpp"
#include "gpucheck/model/report.hpp"

namespace gpucheck::doctor {

enum class Scope {
  every_card,  ///< the command answers for each card that it was asked about
  any_card     ///< it needs only one that works, as a user's program does
};

struct Question {
  devices::DeviceFilter filter;
  std::vector<Card> cards;
  devices::Plan plan;
  Scope scope = Scope::every_card;
  bool is_thorough = false;    ///< also say what does not bear on the status, as `doctor` does
  std::set<std::string> lost;  ///< the addresses of cards that are already reported as lost
};

/// Whether the user asked about the card, and it is not exempt. Under Scope::any_card, an
/// unreachable card is required only if the requested device is missing.
bool is_required(const Card& card, const Question& question);

/// Whether the API should have a device for the card and has none that can run the kernels.
bool lacks(const Card& card, Api api);

/// Whether an API reaches the card. On NVIDIA's own driver a fallback API is not enough, unless the
/// user chose it: the programs that people run there need the driver's compute libraries.
bool is_usable(const Card& card, const devices::DeviceFilter& filter);

struct Verdict {
  Status status = Status::pass;
  std::vector<Chain> chains;
  std::vector<Finding> findings;  ///< the one that matters most comes first
};

Verdict weigh(const Question& question, std::span<const Examination> examinations);

/// Each card's status under each API that was tried, from the worst of `results` on it.
std::vector<ApiStatus> api_statuses(const Question& question,
                                    std::span<const Examination> examinations,
                                    std::span<const Result> results);

}  // namespace gpucheck::doctor
