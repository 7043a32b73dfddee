#pragma once

// Whether a card is as fast as it should be, as far as the report can tell.

#include <string>

#include "gpucheck/model/report.hpp"

namespace gpucheck::render {

struct SpeedRating {
  enum Level { unknown, normal, low };

  Level level = unknown;
  std::string text;    ///< the level and its reason, for the card's own lines
  std::string caveat;  ///< what a headline must say after the card's name; may be empty
};

/// It is normal only if a measured fraction of the card's peak is one that healthy cards reach. It
/// is low only if such a fraction or a finding says so.
SpeedRating rate_speed(const Report& report, const Card& card);

/// The card's fastest passed result of the primary workload that has a speedup, or null.
const Result* best_speedup(const Report& report, const Card& card);

}  // namespace gpucheck::render
