#include "cases.hpp"

#include "catch.hpp"
#include "gpucheck/model/text.hpp"
#include "scratch.hpp"

namespace gpucheck::test {

std::vector<KnownCase> known_cases() {
  std::vector<KnownCase> cases;
  for (const std::string& line : split(contents_of(built_file("asian-cases.csv")), "\r\n")) {
    if (line.starts_with("source,")) continue;
    const auto cells = split(line, ",");
    const auto number = [&](std::size_t column) { return std::stod(cells.at(column)); };
    cases.push_back({line,
                     {.spot = number(1),
                      .strike = number(2),
                      .rate = number(3),
                      .maturity_years = number(4),
                      .fixings = static_cast<unsigned>(number(6)),
                      .include_spot = number(7) != 0,
                      .sigmas = {number(5)}},
                     number(8),
                     number(9)});
  }
  REQUIRE(cases.size() == 42);
  return cases;
}

}  // namespace gpucheck::test
