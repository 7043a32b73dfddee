#include "workloads/asian/engine.hpp"

#include <set>

#include "agreement.hpp"

using namespace gpucheck;
namespace asian = workloads::asian;

TEST_CASE("every instruction set of this processor agrees with the reference", "[asian]") {
  for (int set = 0; set <= static_cast<int>(os::best_instruction_set()); ++set) {
    CAPTURE(set);
    asian::HostEngine engine(2, static_cast<os::InstructionSet>(set));
    for (const unsigned fixings : {1, 11, 32, 33, 10000}) {
      for (const asian::Job& job : test::awkward_jobs(fixings)) {
        test::check_agrees_with_reference(engine, job, 2);
      }
    }
  }
}

TEST_CASE("each volatility and each seed has random numbers of its own", "[asian]") {
  asian::HostEngine engine(1, os::best_instruction_set());
  const auto equal_sigmas = test::run_blocks(engine, {.sigmas = {0.3, 0.3}, .paths = 8192}, {0, 4});
  const auto reseeded =
      test::run_blocks(engine, {.sigmas = {0.3}, .paths = 4096, .seed = 1 + (1ULL << 32)}, {0, 1});
  const std::set<float> payoffs = {equal_sigmas[0].payoff, equal_sigmas[1].payoff,
                                   equal_sigmas[2].payoff, equal_sigmas[3].payoff,
                                   reseeded[0].payoff};
  CHECK(payoffs.size() == 5);
}

TEST_CASE("the number of paths is honoured exactly", "[asian]") {
  // With next to no volatility, rate or strike, every path pays one spot.
  asian::HostEngine engine(2, os::best_instruction_set());
  for (const std::uint64_t paths : {1, 2, 64, 127, 4096, 4097, 10001}) {
    const asian::Job job{.strike = 1e-9, .rate = 0, .sigmas = {1e-4}, .paths = paths};
    double paid = 0;
    for (const auto& sums : test::run_blocks(engine, job, {0, asian::block_count(job)}))
      paid += sums.payoff;
    CHECK(std::llround(paid) == static_cast<long long>(paths));
  }
}
