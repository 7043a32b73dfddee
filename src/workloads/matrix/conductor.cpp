// gpucheck's side of the workload. The workers check the bytes, which are too many to send here.

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "../sharing.hpp"
#include "matrix.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::matrix {
namespace {

double bytes_of(Shape shape) { return 2.0 * static_cast<double>(shape.size * shape.size); }

// One device's runs or pieces, added up.
class Account {
 public:
  // Rejects the member if a byte was wrong.
  void add(const Tally& tally, Team& team, Member& member) {
    if (const auto& wrong = tally.wrong) {
      return team.fail_check(
          member, "bytes",
          fmt::format("row {}, column {} of {} came back as 0x{:02x}, not 0x{:02x}", wrong->row,
                      wrong->column, wrong->matrix, wrong->found, wrong->expected));
    }
    sum_.bands += tally.bands;
    sum_.generation += tally.generation;
    sum_.checking += tally.checking;
    add_known(sum_.upload, tally.upload);
    add_known(sum_.kernel, tally.kernel);
    add_known(sum_.download, tally.download);
  }

  void fill_in(Result& result) const {
    if (sum_.bands == 0) return;
    const auto bytes = static_cast<double>(sum_.bands * kBandRows * result.size.value());
    const auto rate = [&](const char* name, std::optional<double> seconds, double passes = 1) {
      Figure figure{name, kBytesPerSecond};
      if (seconds > 0.0) {
        figure.value = passes * bytes / *seconds;
      } else {
        figure.reason =
            result.device == kHostId ? "the host needs none" : "the device has no usable clock";
      }
      return figure;
    };
    result.figures = {rate("generation", sum_.generation), rate("upload", sum_.upload),
                      rate("kernel", sum_.kernel, 2), rate("download", sum_.download),
                      rate("checking", sum_.checking)};
    result.checks = {{"bytes", CheckStatus::pass, "every byte that came back is right"}};
  }

 private:
  Tally sum_{.upload = 0, .kernel = 0, .download = 0};
};

Shape prepare(const Assignment& assignment, Team& team) {
  const Settings& settings = assignment.settings;
  team.each([&](Member& member) {
    member.result.size = settings.matrix_size;
    member.worker->send(Setup{member.local_id(), settings.matrix_size, settings.asian.seed});
  });
  team.await_builds();
  return {settings.matrix_size};
}

// Every run is checked whole, so a long one needs no repeat.
bool has_run_enough(const std::vector<double>& seconds, const Settings& settings) {
  if (settings.iterations) return seconds.size() >= *settings.iterations;
  const Seconds budget = settings.effort.budget;
  return enough_samples(seconds, budget) ||
         std::accumulate(seconds.begin(), seconds.end(), 0.0) >= budget.count() / 2;
}

void time_alone(const Assignment& assignment, Team& team, Member& member, Shape shape) {
  Account account;
  std::vector<double> totals;
  std::vector<double> kernels;
  assignment.supervisor.begin("Timing " + label_of(member.target.device));
  for (unsigned run = 1; totals.empty() || !has_run_enough(totals, assignment.settings); ++run) {
    member.worker->send(Request{run, 0, shape.bands()});
    const auto tally = team.await(member, [&](double done) { assignment.supervisor.advance(done); })
                           .body.get<Tally>();
    account.add(tally, team, member);
    if (!member.working) return;
    totals.push_back(tally.total);
    if (tally.kernel) kernels.push_back(*tally.kernel);
  }
  Result& result = member.result;
  account.fill_in(result);
  set_samples(result.seconds, totals);
  if (kernels.size() == totals.size()) result.seconds.kernel = median(kernels);
  result.throughput = {bytes_of(shape) / *result.seconds.total, kBytesPerSecond};
  Team::pass(member);
  member.worker->dismiss();
}

}  // namespace

void run(const Assignment& assignment) {
  Team team(assignment, kName);
  team.conduct([&] {
    const Shape shape = prepare(assignment, team);
    team.each([&](Member& member) { time_alone(assignment, team, member, shape); });
  });
}

void run_together(const Assignment& assignment) {
  // There is nothing to compare with the host.
  Team team(assignment, kName, [](const devices::Target& target) { return target.requested; });
  team.conduct([&] {
    const Shape shape = prepare(assignment, team);
    std::map<const Member*, Account> accounts;
    unsigned run = 1;
    Sharing sharing(assignment, team,
                    {.items = shape.bands(),
                     // A device's pipeline runs dry between pieces.
                     .limits = {Seconds(0.02), Seconds(0.5), shape.bands()},
                     .work = {bytes_of(shape), kBytesPerSecond},
                     .request =
                         [&](Piece piece) {
                           return Request{run, piece.first, piece.count};
                         },
                     .accept =
                         [&](Member& member, Piece, const worker::Message& reply) {
                           accounts[&member].add(reply.body.get<Tally>(), team, member);
                         }});
    accounts.clear();
    for (unsigned left = assignment.settings.iterations.value_or(1); left > 0; --left) {
      ++run;
      if (!sharing.run()) break;
    }
    team.each([&](Member& member) { accounts[&member].fill_in(member.result); });
    sharing.conclude(std::vector<AsianValue>());
  });
}

}  // namespace gpucheck::workloads::matrix
