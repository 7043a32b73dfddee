#include "workloads/asian/random.hpp"

#include "known_answers.hpp"
#include "support/catch.hpp"

using namespace gpucheck;
namespace asian = workloads::asian;

TEST_CASE("the host's generators give the published answers", "[asian]") {
  for (const auto& [counter, key, output] : test::kPhiloxAnswers) {
    const auto words = asian::philox({counter[0], counter[1], counter[2], counter[3]},
                                     key[0] | std::uint64_t{key[1]} << 32);
    CHECK(std::array{words.a, words.b, words.c, words.d} == output);
  }
  asian::Words<std::uint32_t> state{1, 2, 3, 4};
  for (const std::uint32_t answer : test::kXoshiroAnswers)
    CHECK(asian::xoshiro_next(state) == answer);
}
