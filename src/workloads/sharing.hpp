#pragma once

// One job on all the requested devices at once.

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dealer.hpp"
#include "team.hpp"

namespace gpucheck::workloads {

struct SharedJob {
  std::uint64_t items = 0;
  PieceLimits limits;
  Throughput work;  ///< all of it, in the unit of its throughput times a second
  std::function<Json(Piece)> request;
  /// Takes a worker's answer, and rejects the member if it is wrong.
  std::function<void(Member&, Piece, const worker::Message&)> accept;
};

class Sharing {
 public:
  /// Times each device alone on the job's first pieces.
  Sharing(const Assignment& assignment, Team& team, SharedJob job);

  /// Runs the whole job once. The pieces of a device that fails go to the others. False if none
  /// was left to finish it.
  bool run();

  /// Passes each device that is still working and did a piece, and puts the runs into the report.
  /// `values` are the job's, unless a device spoiled them.
  void conclude(const std::optional<std::vector<AsianValue>>& values);

 private:
  struct Hand {
    Member* member;
    double rate_alone = 1;  // items a second, like `rate`
    double rate = 1;
    std::deque<Piece> pieces;
    Clock::time_point busy_since;
    std::uint64_t done = 0;
  };

  void time_alone(Hand& hand);
  std::optional<Seconds> deal(std::span<Hand> hands, std::uint64_t items);
  std::uint64_t collect(Hand& hand);

  const Assignment& assignment_;
  Team& team_;
  SharedJob job_;
  std::vector<Hand> hands_;
  std::vector<double> seconds_;
};

}  // namespace gpucheck::workloads
