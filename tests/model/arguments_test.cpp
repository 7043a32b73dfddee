#include "gpucheck/model/arguments.hpp"

#include "gpucheck/model/errors.hpp"
#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("counts take digits, exponents and suffixes", "[model]") {
  const auto count = [](const char* text) { return parse_count({"--n", text}, 1, UINT64_MAX); };
  CHECK(count("1048576") == 1048576);
  CHECK(count("1e6") == 1000000);
  CHECK(count("1_000_000") == 1000000);
  CHECK_THROWS_WITH(count("1.000"), has_text("thousands separator or decimal point"));
  CHECK(count("1M") == 1000000);
  CHECK(count("1Mi") == 1048576);
  CHECK(count("1.1M") == 1100000);
  CHECK(count("10T") == 10'000'000'000'000);
  CHECK(count("18446744073709551615") == UINT64_MAX);
  for (const char* bad : {"", "0", "-1", "1.5", "1e", "1e30", "nan", "inf", "1X", "1,000", "0x10",
                          "18446744073709551616", "1 2", "+-1", "_1", "1__0", "1.000.000"}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(count(bad), UsageError);
  }
}

TEST_CASE("a decimal comma gives a specific error, and never truncates the number", "[model]") {
  CHECK(parse_real({"-r", "-0.06"}, -1, 1) == -0.06);
  CHECK_THROWS_WITH(parse_real({"-r", "0,06"}, -1, 1),
                    has_text("-r '0,06'") && has_text("comma") && has_text("from -1 to 1"));
}

TEST_CASE("durations are seconds unless they say otherwise", "[model]") {
  const auto seconds = [](const char* text) {
    return parse_duration({"--timeout", text}, Seconds(0.001), Seconds(7200)).count();
  };
  CHECK(seconds("5") == 5);
  CHECK(seconds("5s") == 5);
  CHECK(seconds("2m") == 120);
  CHECK(seconds("250ms") == 0.25);
  CHECK(seconds("90sec") == 90);
  CHECK(seconds("1h30m") == 5400);
  CHECK(seconds("1 min 30 s") == 90);
  for (const char* bad : {"0", "-5", "5d", "s", "3h", "1h30", "nan"})
    CHECK_THROWS_AS(seconds(bad), UsageError);
}

TEST_CASE("a number accepts only its flag's unit", "[model]") {
  CHECK(parse_real({"--min-speedup", "10X"}, 0, 100, {"x"}) == 10);
  CHECK_THROWS_AS(parse_real({"--max-temperature", "85F"}, 0, 100, {"c"}), UsageError);
  CHECK(parse_bytes({"--memory", "48KB"}, 0, 1 << 20, "") == 48'000);
  CHECK(parse_bytes({"--local-memory", "48KB"}, 0, 1 << 20, "", Prefixes::binary) == 49'152);
}
